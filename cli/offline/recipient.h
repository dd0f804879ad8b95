// What encapsulate and encrypt share: the public key that they send to.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/command.h"
#include "core/schemes/scheme.h"

namespace pqbatch::cli {

struct RecipientOptions {
  std::string scheme;
  std::string public_key_file;
  std::string fingerprint;
};

std::vector<Flag> RecipientFlags(RecipientOptions& options);

// Reads the public key, checks it against the fingerprint if there is one, and encapsulates to it.
absl::StatusOr<Encapsulation> EncapsulateTo(const RecipientOptions& options, const Scheme& scheme);

}  // namespace pqbatch::cli
