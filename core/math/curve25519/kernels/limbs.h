// A number modulo p = 2^255 - 19 in each 64-bit lane, as unsigned limbs. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/kernels/lanes.h"

namespace pqbatch::curve25519::PQBATCH_TARGET {

using simd::Words;

inline constexpr size_t kLanes = simd::kWordCount<Words>;

// As few as the multiplier's width allows.
#if defined(__AVX512IFMA__)
inline constexpr int kLimbs = 5;
#else
inline constexpr int kLimbs = 10;
#endif

struct Element {
  Words limbs[kLimbs];

  PQBATCH_INLINE Words& operator[](int i) { return limbs[i]; }
  PQBATCH_INLINE const Words& operator[](int i) const { return limbs[i]; }
};

// Limb i weighs 2^Offset(i).
PQBATCH_INLINE constexpr int Offset(int limb) { return (255 * limb + kLimbs - 1) / kLimbs; }
PQBATCH_INLINE constexpr int Width(int limb) { return Offset(limb + 1) - Offset(limb); }
PQBATCH_INLINE constexpr uint64_t LimbMask(int limb) { return (uint64_t{1} << Width(limb)) - 1; }

PQBATCH_INLINE Words Splat(uint64_t word) { return simd::Broadcast<Words>(word); }
PQBATCH_INLINE Element One() { return {{Splat(1)}}; }

PQBATCH_INLINE Words Times19(Words x) { return (x << 4) + (x << 1) + x; }

// A limb of 2p, which a subtraction adds so that no limb falls below zero.
PQBATCH_INLINE constexpr uint64_t TwiceP(int limb) {
  return 2 * (limb == 0 ? LimbMask(limb) - 18 : LimbMask(limb));
}

// What a limb holds beyond its width, in units of the next limb. 2^255 is 19 modulo p.
PQBATCH_INLINE Words Excess(const Element& f, int limb) {
  const Words excess = f[limb] >> Width(limb);
  return limb == kLimbs - 1 ? Times19(excess) : excess;
}

PQBATCH_INLINE void Carry(Element& f, int limb) {
  f[(limb + 1) % kLimbs] += Excess(f, limb);
  f[limb] &= LimbMask(limb);
}

// All limbs carry at once. `out` is not `f`.
PQBATCH_INLINE void CarryAll(const Element& f, Element& out) {
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i)
    out[i] = (f[i] & LimbMask(i)) + Excess(f, (i + kLimbs - 1) % kLimbs);
}

}  // namespace pqbatch::curve25519::PQBATCH_TARGET
