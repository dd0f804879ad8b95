// Reading a key directory. It takes no lock and writes nothing, so a read-only mount works.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "keystore/file_names.h"
#include "keystore/key_file.h"
#include "keystore/key_history.h"
#include "keystore/key_id.h"
#include "keystore/key_set.h"
#include "keystore/name_state.h"
#include "keystore/wrapping_key.h"

namespace pqbatch {

// The errors of these three name the file. A missing key file is NOT_FOUND, and a missing state
// file gives the default state.
absl::StatusOr<NameState> ReadState(const std::string& directory, const std::string& name);
absl::StatusOr<KeyMetadata> ReadKeyMetadata(const std::string& directory, const KeyId& id);
absl::StatusOr<StoredKeyPtr> ReadStoredKey(const std::string& directory, const KeyId& id,
                                           std::span<const WrappingKey> wrapping_keys);

// Calls `use` while the file's bytes are in memory. Errors name the file, those of `use` too.
absl::Status WithKeyFile(const std::string& directory, const KeyId& id,
                         const std::function<absl::Status(const KeyFile&)>& use);

// Finds the file's scheme, and takes out its private key.
absl::StatusOr<StoredKeyPtr> MakeStoredKey(const KeyFile& file,
                                           std::span<const WrappingKey> wrapping_keys);

// What the directory holds for one name, without the private keys. Fails only if the directory
// cannot be listed.
absl::StatusOr<NameFiles> ReadNameFiles(const std::string& directory, const std::string& name);

// A KeyHistory decides what of it counts.
struct DirectoryContents {
  std::map<std::string, NameFiles> names;
  std::vector<std::string> warnings;
};

// Gives an entry its `key`, or else its error. Not called for a name whose state cannot be read.
using KeyLoader = std::function<absl::StatusOr<StoredKeyPtr>(const KeyFile&)>;

// Fails only if the directory cannot be listed. Starts again if it changes meanwhile.
absl::StatusOr<DirectoryContents> ReadKeyDirectory(const std::string& directory,
                                                   const KeyLoader& load = nullptr);

}  // namespace pqbatch
