// X25519 of many points under one scalar, once per instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"

namespace pqbatch::curve25519 {

struct Kernels {
  size_t lanes;

  // As Multiply in x25519.h, for at least one point, but the caller wipes the stack.
  // Cost: one ladder for each started group of `lanes` points, and one inversion.
  void (*multiply)(const uint8_t* scalar, const ByteView* points, MutableRows products,
                   size_t count);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::curve25519
