// Changing a key directory. Writers take turns by a lock on the directory, and each step is one
// atomic write, so neither a crash nor a full disk nor a rival can lose or overwrite a key.
// All but RecoverName and ProtectKeys refuse a name whose state file is bad or out of date.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "core/schemes/scheme.h"
#include "keystore/key_id.h"
#include "keystore/wrapping_key.h"

namespace pqbatch {

// Stores the pair as the next version of `name`, once it has passed a round trip through its public
// key. Makes the directory if need be. Encrypts the file unless `wrapping_key` is null.
absl::StatusOr<KeyId> AddKey(const std::string& directory, const std::string& name,
                             const Scheme& scheme, const KeyPair& pair,
                             const WrappingKey* wrapping_key, Isa isa);

// NOT_FOUND unless the key has a file and is not destroyed.
absl::Status CheckKeyExists(const std::string& directory, const KeyId& id);

// Each can be repeated, and then overrides what a server has seen from another copy of the
// directory. Only an enabled, intact key can be promoted.
absl::Status PromoteKey(const std::string& directory, const KeyId& id);
absl::Status DisableKey(const std::string& directory, const KeyId& id);
absl::Status EnableKey(const std::string& directory, const KeyId& id);

// Records that the version's number is spent, and then removes its file, even a damaged one.
absl::Status DestroyKey(const std::string& directory, const KeyId& id);

// Replaces a state file that is damaged, missing or out of date, and no other. `primary` and the
// versions `also_enabled` are enabled, and the name's other keys disabled. What the old file says
// was destroyed stays so.
absl::Status RecoverName(const std::string& directory, const KeyId& primary,
                         const std::set<uint32_t>& also_enabled);

// Records that no new key may have the number of `last`, or a lower one. The name may be new.
absl::Status ReserveVersions(const std::string& directory, const KeyId& last);

struct Protected {
  size_t changed = 0;
  size_t unchanged = 0;                // Intact, and under the new key already.
  std::vector<absl::Status> failures;  // Each names its file.
};

// Replaces each key file, whatever its state, with one that is encrypted under `new_key` and
// otherwise the same. At every moment each file is whole, and under its old key or the new one.
absl::StatusOr<Protected> ProtectKeys(const std::string& directory,
                                      std::vector<WrappingKey> wrapping_keys,
                                      const WrappingKey& new_key);

}  // namespace pqbatch
