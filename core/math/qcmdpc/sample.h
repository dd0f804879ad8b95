// BIKE's sampler, in constant time.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/math/gf2x/kernels/kernels.h"

namespace pqbatch::qcmdpc {

// Distinct values under `limit`, one for each four bytes of `random`: at most kMaxErrorWeight.
inline gf2x::Exponents Sample(ByteView random, size_t limit, Isa isa) {
  gf2x::Exponents exponents;
  gf2x::KernelsFor(isa).sample(random.data(), random.size() / 4, limit, gf2x::WordOrder::kFalling,
                               exponents);
  return exponents;
}

}  // namespace pqbatch::qcmdpc
