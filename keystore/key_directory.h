// Reading a key directory: NAME.VERSION.key for each key, and NAME.state for each name whose state
// was ever changed. Reading takes no lock and writes nothing, so a read-only mount works.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "keystore/key_file.h"
#include "keystore/key_id.h"
#include "keystore/key_set.h"
#include "keystore/state_file.h"
#include "keystore/wrapping_key.h"

namespace pqbatch {

std::string KeyFileName(const KeyId& id);
std::string StateFileName(const std::string& name);
std::optional<KeyId> ParseKeyFileName(std::string_view file_name);

// The errors of these three name the file. A missing key file is NOT_FOUND.
absl::StatusOr<NameState> ReadState(const std::string& directory, const std::string& name);
absl::StatusOr<KeyMetadata> ReadKeyMetadata(const std::string& directory, const KeyId& id);
absl::StatusOr<StoredKeyPtr> ReadStoredKey(const std::string& directory, const KeyId& id,
                                           std::span<const WrappingKey> wrapping_keys);

// Finds the file's scheme, and takes out its private key.
absl::StatusOr<StoredKeyPtr> MakeStoredKey(const KeyFile& file,
                                           std::span<const WrappingKey> wrapping_keys);

struct DirectoryContents {
  std::vector<KeyEntry> entries;
  // By file name; each message names the file. A bad key file hides its key. A bad state file hides
  // every version of its name, since any of them may be disabled.
  std::map<std::string, absl::Status> problems;
  std::vector<std::string> warnings;
};

// Gives an entry its `key`; an error makes the file a problem.
using KeyLoader = std::function<absl::StatusOr<StoredKeyPtr>(const KeyFile&)>;

// Fails only if the directory cannot be listed. Starts again if it changes meanwhile.
absl::StatusOr<DirectoryContents> ReadKeyDirectory(const std::string& directory,
                                                   const KeyLoader& load = nullptr);

}  // namespace pqbatch
