// JSON Web Keys of the type AKP, as Node and WebCrypto export ML-KEM keys. A JSON library would
// branch on the private key's digits and leave copies of them, so the members are found by shape.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch::cli {

struct Jwk {
  std::string algorithm;  // Unchecked.
  SecretBytes public_key;
  SecretBytes private_key;  // Empty in a public JWK.
};

// None unless the file is a JSON object with the member "kty".
absl::StatusOr<std::optional<Jwk>> DecodeJwk(ByteView file);

}  // namespace pqbatch::cli
