// What a sender computes, once per instruction set. The contents of errors are secret. The caller
// wipes the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/goppa/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// set_bits works on so many bytes of an error at a time.
inline constexpr size_t kErrorBlockBytes = 512;

inline constexpr size_t kSyndromesAtOnce = 256;

struct EncoderKernels {
  // Each of `count` draws, at most kMaxErrorWeight, is two secret random bytes, which name a
  // position under `range`, a power of two. Sets those that are under `positions`, and returns the
  // number of ones in `error`. That has room for `positions` bits, rounded up to whole blocks.
  size_t (*set_bits)(const uint8_t* draws, size_t count, size_t range, size_t positions,
                     uint8_t* error);

  // As Syndromes in error_vector.h. The second takes up to kSyndromesAtOnce, for the same cost.
  void (*one_syndrome)(const Params& params, const uint8_t* matrix, const uint8_t* error,
                       uint8_t* syndrome);
  void (*many_syndromes)(const Params& params, const uint8_t* matrix, Rows errors, MutableRows out,
                         size_t count);
};
PQBATCH_DECLARE_KERNELS(EncoderKernels)

}  // namespace pqbatch::goppa
