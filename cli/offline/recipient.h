// What encapsulate and encrypt share: the public key that they send to.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/io/input.h"

namespace pqbatch::cli {

struct RecipientOptions {
  std::string scheme;
  std::string public_key_file;
  std::string fingerprint;
};

std::vector<Flag> RecipientFlags(RecipientOptions& options);

// Reads the public key, and checks it against the scheme and the fingerprint, where they are given.
absl::StatusOr<PublicKeyFile> ReadRecipient(const RecipientOptions& options);

}  // namespace pqbatch::cli
