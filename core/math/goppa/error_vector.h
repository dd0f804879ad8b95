// Error vectors, which are secret bit strings. All in constant time.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/goppa/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// Each is n bits with t ones, uniform among those that have them in the first `positions`.
void RandomErrors(const Params& params, size_t positions, Isa isa, MutableRows errors,
                  size_t count);
SecretBytes RandomError(const Params& params, size_t positions, Isa isa);

size_t Weight(ByteView bits);

// (I | T) e for each error, given the rows of T, which have at least 8 bytes if there are many
// errors. Cost: up to 256 errors share one pass over the matrix.
void Syndromes(const Params& params, ByteView matrix, Isa isa, Rows errors, MutableRows syndromes,
               size_t count);
Bytes Syndrome(const Params& params, ByteView matrix, ByteView error);

}  // namespace pqbatch::goppa
