// The Benes network on one vector per entry. All lanes share the permutation, so a control bit
// swaps two whole vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Applies kLayers layers in one pass over memory. Their gaps are 2^kLow .. 2^(kLow + kLayers - 1),
// in that order if kRising and otherwise in reverse.
template <int M, int kLow, int kLayers, bool kRising, typename V>
[[gnu::noinline]] void ApplyLayers(const uint8_t* swaps, V* entries) {
  using ByteVector [[gnu::vector_size(sizeof(V))]] = uint8_t;
  constexpr size_t kStride = size_t{1} << kLow;
  constexpr size_t kGroup = size_t{1} << kLayers;
  for (size_t block = 0; block < size_t{1} << M; block += kStride * kGroup) {
    for (size_t offset = 0; offset < kStride; ++offset) {
      V v[kGroup];
      PQBATCH_UNROLL
      for (size_t i = 0; i < kGroup; ++i) v[i] = entries[block + offset + i * kStride];
      PQBATCH_UNROLL
      for (int layer = 0; layer < kLayers; ++layer) {
        const size_t gap = size_t{1} << (kRising ? layer : kLayers - 1 - layer);
        const uint8_t* const controls = swaps + (layer << (M - 1)) + block / 2 + offset;
        PQBATCH_UNROLL
        for (size_t pair = 0; pair < kGroup / 2; ++pair) {
          const size_t i = pair + (pair & -gap);
          const V mask = V(ByteVector{} | controls[pair * kStride]);
          const V first = v[i];
          v[i] = simd::Blend(mask, v[i + gap], first);
          v[i + gap] = simd::Blend(mask, first, v[i + gap]);
        }
      }
      PQBATCH_UNROLL
      for (size_t i = 0; i < kGroup; ++i) entries[block + offset + i * kStride] = v[i];
    }
  }
}

// Applies the layers from kLayer on to the 2^M entries.
template <int M, int kLayer = 0, typename V>
void Permute(const uint8_t* swaps, V* entries) {
  constexpr bool kRising = kLayer < M;
  constexpr int kLeft = (kRising ? M : 2 * M - 1) - kLayer;  // Before the gaps turn, or end.
  constexpr int kLayers = kLeft < 3 ? kLeft : 3;
  ApplyLayers<M, kRising ? kLayer : kLeft - kLayers, kLayers, kRising>(swaps + (kLayer << (M - 1)),
                                                                       entries);
  if constexpr (kLayer + kLayers < 2 * M - 1) Permute<M, kLayer + kLayers>(swaps, entries);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
