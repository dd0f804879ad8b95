// The known answers in tests/vectors. Their keys are for tests only.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.h"

namespace pqbatch {

struct CiphertextVector {
  std::string kind;  // Starts with "valid" if the ciphertext decodes.
  Bytes ciphertext;
  std::optional<Bytes> shared_secret;  // None if the ciphertext is malformed.
  Bytes randomness;                    // What encapsulation drew, where the file has it.
  Bytes decoded_message;               // What a damaged ciphertext decrypts to, likewise.
};

struct MessageVector {
  std::string kind;
  Bytes message;
  std::optional<Bytes> plaintext;  // None if decryption fails.
};

struct KeyVector {
  Bytes seed;  // Empty if the scheme defines none.
  Bytes private_key;
  std::string public_key_sha256;  // In hex.
  std::vector<CiphertextVector> cases;
  std::vector<MessageVector> messages;
};

// A word of HQC's Reed-Solomon code, with as many wrong symbols as it can correct or fewer.
struct WordVector {
  Bytes received;
  Bytes message;
};

bool HasVectors(const std::string& scheme);

// Throws if the file is missing or incomplete. Runs from the root of the source tree, as tests do.
std::vector<KeyVector> LoadVectors(const std::string& scheme);
std::vector<WordVector> LoadWordVectors(const std::string& scheme);

}  // namespace pqbatch
