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
  const size_t gap = tables.params.benes_gap(layer);
  const auto swaps = [masks = tables.swap_bits + 4 * kVectors * layer](size_t v) {
    return Load<Words4>(masks + 4 * v);
  };
  if (gap < 64) {
    for (size_t v = 0; v < kVectors; ++v) {
      const Words4 change = (bits[v] ^ (bits[v] >> gap)) & swaps(v);
      bits[v] ^= change ^ (change << gap);
    }
  } else if (gap < 256) {
    const int bit = gap == 64 ? 6 : 7;
    for (size_t v = 0; v < kVectors; ++v) {
      bits[v] = simd::Blend(swaps(v) | FlipLanes(swaps(v), bit), FlipLanes(bits[v], bit), bits[v]);
    }
  } else {
    for (size_t pair = 0; pair < kVectors / 2; ++pair) {
      const size_t v = pair + (pair & -(gap / 256));
      const Words4 change = (bits[v] ^ bits[v + gap / 256]) & swaps(v);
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
