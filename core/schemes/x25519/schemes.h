// The KEMs that use X25519. The two standard ones refuse a point of low order, in a key or a
// ciphertext.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// xwing: ML-KEM-768 and X25519 (draft-connolly-cfrg-xwing-kem-10). A private key is a 32-byte seed.
std::vector<const Scheme*> XWingSchemes();

// dhkemx25519: DHKEM(X25519, HKDF-SHA256) of RFC 9180. A private key is the scalar, clamped or not.
std::vector<const Scheme*> DhKemSchemes();

// X25519 in the shape of a KEM, and in no table. The ciphertext is the sender's ephemeral point and
// the secret is the raw result, zeros included, so it is safe only inside a hybrid, whose combiner
// hashes the secret with the ciphertext and the public key.
const Scheme& BareX25519();

}  // namespace pqbatch
