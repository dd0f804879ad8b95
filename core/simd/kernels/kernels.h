// The vector code under keccak.h and sort.h, which give the contracts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"

namespace pqbatch::simd {

struct Sponge {
  size_t rate;     // In bytes.
  uint8_t suffix;  // The domain's bits, and the first bit of the padding.
};

struct KeccakKernels {
  void (*hash_rows)(Sponge sponge, Rows in, MutableRows out, size_t count);
};
PQBATCH_DECLARE_KERNELS(KeccakKernels)

struct SortKernels {
  void (*sort32)(int32_t* values, size_t count, size_t lists);
  void (*sort64)(int64_t* values, size_t count, size_t lists);
};
PQBATCH_DECLARE_KERNELS(SortKernels)

}  // namespace pqbatch::simd
