// Arithmetic modulo q on a vector of coefficients. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/mlkem/params.h"
#include "core/simd/kernels/shorts.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {

using Lanes = simd::Shorts;
using LanePairs = simd::PairsOf<Lanes>;
using simd::MultiplyHigh;
using simd::MultiplyPairs;
using simd::MultiplyRounded;
using simd::Opaque;
using simd::ShiftRightSigned;
using simd::Shuffle;
using simd::Splat;

inline constexpr int kLanes = sizeof(Lanes) / sizeof(uint16_t);
inline constexpr int kVectors = kDegree / kLanes;

// A polynomial as the kernels hold it: the same bytes as a Poly.
struct LanePoly {
  Lanes vectors[kVectors];

  PQBATCH_INLINE Lanes& operator[](int i) { return vectors[i]; }
  PQBATCH_INLINE const Lanes& operator[](int i) const { return vectors[i]; }
};

PQBATCH_INLINE Lanes LoadLanes(const Poly& poly, int vector) {
  return Load<Lanes>(&poly.coefficients[vector * kLanes]);
}

PQBATCH_INLINE void StoreLanes(Poly& poly, int vector, Lanes lanes) {
  Store(&poly.coefficients[vector * kLanes], lanes);
}

// Montgomery's reduction divides by R = 2^16.
inline constexpr int kRModQ = (1 << 16) % kQ;
inline constexpr uint16_t kQInverse = 62209;  // Modulo R.
static_assert(kQ * kQInverse % (1 << 16) == 1);

// How large a reduction leaves a number that was at most `bound`. All bounds are on magnitudes.
consteval int MontgomeryBound(int64_t bound) { return (bound >> 16) + kQ / 2 + 2; }

// (high * R + low) / R.
PQBATCH_INLINE Lanes MontgomeryReduce(Lanes high, Lanes low) {
  return high - MultiplyHigh(low * Opaque(Splat(kQInverse)), Splat(kQ));
}

// A known multiplier for each of kCount lanes, ready for Montgomery's reduction.
template <int kCount>
struct alignas(sizeof(Lanes)) Multipliers {
  uint16_t times_r[kCount];  // At most q / 2.
  uint16_t over_q[kCount];   // times_r / q modulo R.

  consteval void Set(int lane, int multiplier) {
    const int residue = multiplier * kRModQ % kQ;
    times_r[lane] = residue > kQ / 2 ? residue - kQ : residue;
    over_q[lane] = uint32_t{times_r[lane]} * kQInverse;
  }
};

consteval int ProductBound(int bound) { return MontgomeryBound(int64_t{bound} * (kQ / 2)); }

template <int kCount>
PQBATCH_INLINE Lanes Multiply(Lanes x, const Multipliers<kCount>& by, int vector) {
  const Lanes quotient = x * Load<Lanes>(&by.over_q[vector * kLanes]);
  return Opaque(MultiplyHigh(x, Load<Lanes>(&by.times_r[vector * kLanes])) -
                MultiplyHigh(quotient, Splat(kQ)));
}

// Barrett's reduction of any value to at most q / 2.
PQBATCH_INLINE Lanes Reduce(Lanes x) {
  constexpr int kReciprocal = ((1 << 26) + kQ / 2) / kQ;
  const Lanes quotient = ShiftRightSigned(MultiplyHigh(x, Splat(kReciprocal)) + 512, 10);
  return x - quotient * Opaque(Splat(kQ));
}

// To 0 .. q - 1.
PQBATCH_INLINE Lanes ReduceFully(Lanes x) {
  x = Reduce(x);
  return x + (ShiftRightSigned(x, 15) & kQ);
}

}  // namespace pqbatch::mlkem::PQBATCH_TARGET
