// The stored keys of a running server, kept up to date with their directory.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "keystore/key_set.h"
#include "keystore/wrapping_key.h"

namespace pqbatch {

struct KeyRingOptions {
  std::string directory;
  std::vector<WrappingKey> wrapping_keys = {};
  // Called at each reading of the directory, to add the wrapping keys that may change. If it fails,
  // those that it did add still count.
  std::function<absl::Status(std::vector<WrappingKey>&)> add_wrapping_keys = nullptr;
  bool allow_single_use_keys = false;  // --allow_reusable_qcmdpc_keys.
};

struct KeyRingStats {
  size_t skipped_files = 0;  // Damaged, out of date or refused, and so not used.
  size_t missing_keys = 0;   // No longer served, because their files have vanished.
};

// Thread-safe.
class KeyRing {
 public:
  // Reads the directory, which may be empty. Logs each file that it skips.
  // Fails if it or the wrapping keys cannot be read, or if a key needs one that was not given.
  static absl::StatusOr<std::unique_ptr<KeyRing>> Open(KeyRingOptions options);

  ~KeyRing();

  // The current keys; cheap. Use one snapshot for all of a call.
  std::shared_ptr<const KeySet> Snapshot() const;

  // Reads the directory again, and switches to what KeyHistory selects from it, so that a fault in
  // one name holds up no other. It then fails if a key's file has vanished, if a file is bad
  // that was not so from the start, or if a wrapping key is bad; the caller logs and counts that.
  // If the directory cannot be listed, nothing changes. Unchanged keys keep their StoredKey. Blocks
  // only other reloads.
  absl::Status Reload();

  KeyRingStats stats() const;

 private:
  struct State;

  explicit KeyRing(KeyRingOptions options);

  std::unique_ptr<State> state_;
};

}  // namespace pqbatch
