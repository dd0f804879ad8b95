// The two kinds of coefficient: those that wrap at 2^16, and those modulo a small odd number.
#pragma once

#include <cstdint>

#include "core/simd/kernels/shorts.h"

namespace pqbatch::polymul::PQBATCH_TARGET {

using simd::kShortCount;
using simd::MultiplyHigh;
using simd::MultiplyPairs;
using simd::MultiplyRounded;
using simd::Opaque;
using simd::PairsOf;
using simd::Shorts;
using simd::Splat;

// By Newton's iteration, which doubles the number of right bits.
PQBATCH_INLINE constexpr uint16_t InverseModulo65536(uint32_t odd) {
  uint32_t inverse = odd;
  for (int round = 0; round < 3; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

// The first lanes of a's pairs and of b's, side by side; and the same for the second lanes.
template <typename V>
PQBATCH_INLINE V Firsts(V a, V b) {
  constexpr auto kSource = [](size_t i) { return i + i % 2 * kShortCount<V>; };
  return simd::Shuffle<kSource>(a, V(PairsOf<V>(b) << 16));
}
template <typename V>
PQBATCH_INLINE V Seconds(V a, V b) {
  constexpr auto kSource = [](size_t i) { return i + i % 2 * kShortCount<V>; };
  return simd::Shuffle<kSource>(V(PairsOf<V>(a) >> 16), b);
}

struct Wrapping {
  template <typename V>
  PQBATCH_INLINE static V Settle(V x) {
    return x;
  }
  template <typename V>
  PQBATCH_INLINE static V Scale(V x, int factor) {
    return x * Opaque(Splat<V>(factor));
  }
  // One vector from the 32-bit sums for its even lanes and for its odd lanes.
  template <typename V>
  PQBATCH_INLINE static V Narrow(PairsOf<V> even, PairsOf<V> odd) {
    return Firsts(V(even), V(odd));
  }
};

// Scale and Narrow are Montgomery's, so they also divide by 2^16. Each leaves at most q / 2 and a
// 65,536th of the product. Settle leaves at most 2,927 modulo 4,591, so eleven such values can be
// added; modulo 3 it leaves at most 1 of what was under 2^13.
template <int kQ>
struct Modular {
  template <typename V>
  PQBATCH_INLINE static V Settle(V x) {
    return x - MultiplyRounded(x, Splat<V>((32768 + kQ / 2) / kQ)) * Opaque(Splat<V>(kQ));
  }
  template <typename V>
  PQBATCH_INLINE static V Scale(V x, int factor) {
    const V over_q = Opaque(Splat<V>(static_cast<uint16_t>(factor) * uint32_t{kInverse}));
    return MultiplyHigh(x, Splat<V>(factor)) - MultiplyHigh(x * over_q, Splat<V>(kQ));
  }
  template <typename V>
  PQBATCH_INLINE static V Narrow(PairsOf<V> even, PairsOf<V> odd) {
    const V low = Firsts(V(even), V(odd)) * Opaque(Splat<V>(kInverse));
    return Seconds(V(even), V(odd)) - MultiplyHigh(low, Splat<V>(kQ));
  }
  // From at most 3q / 2 to at most q / 2.
  template <typename V>
  PQBATCH_INLINE static V Center(V x) {
    const V q = Splat<V>(kQ);
    const V half = Splat<V>(kQ / 2);
    return x - (q & simd::ShiftRightSigned(half - x, 15)) +
           (q & simd::ShiftRightSigned(half + x, 15));
  }

  static constexpr uint16_t kInverse = InverseModulo65536(kQ);
};

}  // namespace pqbatch::polymul::PQBATCH_TARGET
