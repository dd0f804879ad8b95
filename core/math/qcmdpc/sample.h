// BIKE's sampler, in constant time.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/math/qcmdpc/kernels/kernels.h"

namespace pqbatch::qcmdpc {

// Distinct values under `limit`, one for each four bytes of `random`: at most kMaxErrorWeight.
inline gf2x::Exponents Sample(ByteView random, size_t limit, Isa isa) {
  gf2x::Exponents exponents;
  SampleKernelsFor(isa).sample(random.data(), random.size() / 4, limit, exponents);
  return exponents;
}

}  // namespace pqbatch::qcmdpc
