// What keygen and import share: their flags, and storing the key.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "core/schemes/scheme.h"

namespace pqbatch::cli {

struct NewKeyOptions {
  std::string key_dir;
  std::string name;
  std::string scheme;
  std::vector<std::string> wrapping_key_files;
};

std::vector<Flag> NewKeyFlags(NewKeyOptions& options);

// Checks the options, stores the pair that `make` returns, and prints its id.
absl::Status StoreNewKey(const NewKeyOptions& options,
                         const std::function<absl::StatusOr<KeyPair>(const Scheme&)>& make);

}  // namespace pqbatch::cli
