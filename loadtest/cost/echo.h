#pragma once

#include <absl/status/status.h>

namespace pqbatch::cost {

// Serves a Decapsulate that answers with the first 32 bytes of the ciphertext, in the plainest way
// that gRPC offers, on a free loopback port, until the process is ended.
absl::Status ServeEcho();

}  // namespace pqbatch::cost
