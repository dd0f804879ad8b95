// Bouncy Castle keeps only h0, h1 and sigma of a BIKE private key.
#pragma once

#include <absl/status/statusor.h>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

// The private key of `scheme` that has these parts. It decapsulates as the original does, but lists
// its exponents in rising order, not the sampler's. INVALID_ARGUMENT if the scheme is not QC-MDPC,
// or if a part has the wrong size or weight. Constant time.
absl::StatusOr<SecretBytes> ExpandQcMdpcPrivateKey(const Scheme& scheme, ByteView h0, ByteView h1,
                                                   ByteView sigma, Isa isa);

}  // namespace pqbatch
