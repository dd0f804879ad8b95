#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Bits 64 * index onwards of a received word of `bits` bits, with zeros past its end.
PQBATCH_INLINE uint64_t WordBits(ByteView word, size_t bits, size_t index) {
  if (64 * index + 64 <= bits) return Load<uint64_t>(&word[8 * index]);
  uint64_t tail = 0;
  for (size_t i = 8 * index; 8 * i < bits; ++i) tail |= uint64_t{word[i]} << 8 * (i % 8);
  return tail & ((uint64_t{1} << bits % 64) - 1);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
