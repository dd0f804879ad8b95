// The yardsticks: servers that offer Decapsulate alone, in the plainest way that gRPC offers. Each
// listens on a free loopback port until the process is ended.
#pragma once

#include <absl/status/status.h>

#include "core/base/bytes.h"
#include "loadtest/kernels/peers.h"

namespace pqbatch::cost {

// Answers with the first 32 bytes of the ciphertext.
absl::Status ServeEcho();

// Answers with what the peer makes of the ciphertext under this key, whichever key is asked for.
absl::Status ServePeer(const bench::PeerKem& peer, ByteView private_key);

}  // namespace pqbatch::cost
