// The Benes network on a string of 2^M bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/kernels/single_lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// A layer is its own inverse.
template <int M>
[[gnu::noinline]] void ApplyLayer(const DecodingTables& tables, size_t layer, Words4* bits) {
  constexpr size_t kVectors = (size_t{1} << M) / 256;
  const bool later = layer >= M;
  const int bit = later ? 2 * M - 2 - layer : layer;
  const size_t gap = size_t{1} << bit;
  const auto swaps = [masks = tables.swap_bits + 4 * kVectors * bit](size_t v) {
    return Load<Words4>(masks + 4 * v);
  };
  if (gap < 64) {
    const Words4 lower = LowerLanes(bit);
    for (size_t v = 0; v < kVectors; ++v) {
      const Words4 change = (bits[v] ^ (bits[v] >> gap)) & (swaps(v) >> (later ? gap : 0)) & lower;
      bits[v] ^= change ^ (change << gap);
    }
  } else if (gap < 256) {
    const int flip = gap == 64 ? 6 : 7;
    const Words4 own = later ? ~LowerLanes(flip) : LowerLanes(flip);
    for (size_t v = 0; v < kVectors; ++v) {
      const Words4 mask = simd::Blend(own, swaps(v), FlipLanes(swaps(v), flip));
      bits[v] = simd::Blend(mask, FlipLanes(bits[v], flip), bits[v]);
    }
  } else {
    for (size_t pair = 0; pair < kVectors / 2; ++pair) {
      const size_t v = pair + (pair & -(gap / 256));
      const Words4 change = (bits[v] ^ bits[v + gap / 256]) & swaps(later ? v + gap / 256 : v);
      bits[v] ^= change;
      bits[v + gap / 256] ^= change;
    }
  }
}

template <int M>
void PointsToPositions(const DecodingTables& tables, Words4* bits) {
  for (size_t layer = 0; layer < 2 * M - 1; ++layer) ApplyLayer<M>(tables, layer, bits);
}

template <int M>
void PositionsToPoints(const DecodingTables& tables, Words4* bits) {
  for (size_t layer = 2 * M - 1; layer-- > 0;) ApplyLayer<M>(tables, layer, bits);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
