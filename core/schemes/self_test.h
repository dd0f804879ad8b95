#pragma once

#include <absl/status/status.h>

#include "core/simd/dispatch.h"

namespace pqbatch {

// Checks one scheme of each engine against known answers: its key from a seed, and good and bad
// ciphertexts alone and in a full batch. A miscompiled kernel or a faulty CPU would otherwise give
// plausible secrets. Takes about a tenth of a second.
absl::Status SelfTest(Isa isa);

}  // namespace pqbatch
