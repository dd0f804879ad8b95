#pragma once

#include <absl/status/status.h>

#include "loadtest/cost/lab.h"

namespace pqbatch::cost {

// Rewrap beside the BatchDecrypt and the BatchEncrypt that it replaces.
absl::Status BesideDecryptAndEncrypt(const Lab& lab);

}  // namespace pqbatch::cost
