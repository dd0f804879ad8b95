#pragma once

#include "core/schemes/scheme.h"

namespace pqbatch {

// X25519 (RFC 7748) in the shape of a KEM. The ciphertext is the sender's ephemeral
// public value and the secret is the raw result, so it is safe only inside a hybrid, whose combiner
// hashes the secret with the ciphertext and the public key.
const Scheme& X25519Part();

}  // namespace pqbatch
