// Arithmetic modulo q on a vector of coefficients. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/bytes.h"
#include "core/math/mlkem/params.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {

// A lane holds a signed coefficient. The types are unsigned so that overflow wraps.
using Lanes = uint16_t __attribute__((vector_size(sizeof(simd::Words))));
using LanePairs = uint32_t __attribute__((vector_size(sizeof(Lanes))));
using SignedLanes = int16_t __attribute__((vector_size(sizeof(Lanes))));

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

PQBATCH_INLINE Lanes Splat(int value) { return Lanes{} + static_cast<uint16_t>(value); }

PQBATCH_INLINE Lanes ShiftRightSigned(Lanes x, int bits) { return Lanes(SignedLanes(x) >> bits); }

// Keeps the compiler from turning a multiplication by a constant into a longer run of shifts, and
// from spreading a difference over the sums that use it.
PQBATCH_INLINE Lanes Opaque(Lanes x) {
#if defined(__x86_64__)
  asm("" : "+v"(x));
#endif
  return x;
}

// The upper 16 bits of each signed product.
PQBATCH_INLINE Lanes MultiplyHigh(Lanes a, Lanes b) {
#if defined(__AVX512F__)
  return Lanes(_mm512_mulhi_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return Lanes(_mm256_mulhi_epi16(__m256i(a), __m256i(b)));
#else
  // Compilers recognise this loop over arrays, but not the same on vectors.
  int16_t x[kLanes];
  int16_t y[kLanes];
  Store(x, a);
  Store(y, b);
  for (int i = 0; i < kLanes; ++i) x[i] = (x[i] * y[i]) >> 16;
  return Load<Lanes>(x);
#endif
}

// x * kFactor / 2^15, rounded to the nearest.
template <int kFactor>
PQBATCH_INLINE Lanes MultiplyRounding(Lanes x) {
#if defined(__AVX512F__)
  return Lanes(_mm512_mulhrs_epi16(__m512i(x), __m512i(Splat(kFactor))));
#elif defined(__AVX2__)
  return Lanes(_mm256_mulhrs_epi16(__m256i(x), __m256i(Splat(kFactor))));
#else
  static_assert(4 * kFactor <= INT16_MAX);
  return ShiftRightSigned(MultiplyHigh(x, Splat(4 * kFactor)) + 1, 1);
#endif
}

// For each pair of lanes, the sum of its two signed products.
PQBATCH_INLINE LanePairs MultiplyPairs(Lanes a, Lanes b) {
#if defined(__AVX512F__)
  return LanePairs(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return LanePairs(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
  const auto low = LanePairs(a * b);
  const auto high = LanePairs(MultiplyHigh(a, b));
  return ((low & 0xffff) | high << 16) + (low >> 16 | (high & 0xffff0000));
#endif
}

// Element i of the result is element kSource(i) of a followed by b.
template <auto kSource, typename V>
PQBATCH_INLINE V Shuffle(V a, V b) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, std::integral_constant<int, kSource(kIndex)>::value...);
  }(std::make_index_sequence<sizeof(V) / sizeof(a[0])>());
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
