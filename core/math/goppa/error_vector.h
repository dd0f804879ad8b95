// Error vectors, which are secret bit strings. All in constant time.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/goppa/params.h"

namespace pqbatch::goppa {

// n bits with t ones, uniform among those that have them in the first `positions`.
SecretBytes RandomError(const Params& params, size_t positions);

size_t Weight(ByteView bits);

// (I | T) e, given the rows of T.
Bytes Syndrome(const Params& params, ByteView matrix, ByteView error);

}  // namespace pqbatch::goppa
