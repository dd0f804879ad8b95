// The standard KEMs that use X25519. Both refuse a point of low order, in a key or a ciphertext.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// xwing: ML-KEM-768 and X25519 (draft-connolly-cfrg-xwing-kem-10). A private key is a 32-byte seed.
std::vector<const Scheme*> XWingSchemes();

// dhkemx25519: DHKEM(X25519, HKDF-SHA256) of RFC 9180. A private key is the scalar, clamped or not.
std::vector<const Scheme*> DhKemSchemes();

}  // namespace pqbatch
