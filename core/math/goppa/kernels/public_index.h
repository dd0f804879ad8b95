#pragma once

#include <bit>
#include <cstdint>

#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// table[i], where i is the `width` bits of a public word from bit `first` on. Written so that the
// address takes one rotation and one mask.
template <typename T>
PQBATCH_INLINE const T& PickByBits(const T* table, uint64_t word, int first, int width) {
  constexpr int kScale = std::countr_zero(sizeof(T));
  static_assert(sizeof(T) == 1 << kScale);
  const uint64_t offset = std::rotr(word, first - kScale) & ((1 << width) - 1) << kScale;
  return *reinterpret_cast<const T*>(reinterpret_cast<const uint8_t*>(table) + offset);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
