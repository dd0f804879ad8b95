// Reading what users hand to a command. A path of "-" is standard input; pipes work too.
// Keys, ciphertexts and messages may be raw bytes, hex or base64. Errors name the file.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/schemes/scheme.h"
#include "keystore/wrapping_key.h"

namespace pqbatch::cli {

// The bytes as they are, as for a plaintext. Standard input can be read only once.
absl::StatusOr<SecretBytes> ReadInput(const std::string& path, size_t max_bytes);

// Each has the size that `scheme` takes; a public key has passed its checks.
absl::StatusOr<SecretBytes> ReadPrivateKey(const std::string& path, const Scheme& scheme);
absl::StatusOr<SecretBytes> ReadSeed(const std::string& path, const Scheme& scheme);
absl::StatusOr<Bytes> ReadPublicKey(const std::string& path, const Scheme& scheme);

// A message, or a ciphertext whose scheme only the server knows.
absl::StatusOr<Bytes> ReadPublicBytes(const std::string& path);

// The values of --wrapping_key_file.
absl::StatusOr<std::vector<WrappingKey>> ReadWrappingKeys(const std::vector<std::string>& paths);

}  // namespace pqbatch::cli
