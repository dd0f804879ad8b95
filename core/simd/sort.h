// Sorting by a bitonic network, whose comparisons do not depend on the values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/simd/dispatch.h"
#include "core/simd/kernels/kernels.h"

namespace pqbatch::simd {

// Sorts `lists` interleaved lists, each in ascending order: values[i] belongs to list i mod lists.
// The values are secret. Their number, at least 16, and `lists` are powers of two.
inline void Sort(Isa isa, std::span<int32_t> values, size_t lists = 1) {
  SortKernelsFor(isa).sort32(values.data(), values.size(), lists);
}

inline void Sort(Isa isa, std::span<int64_t> values, size_t lists = 1) {
  SortKernelsFor(isa).sort64(values.data(), values.size(), lists);
}

}  // namespace pqbatch::simd
