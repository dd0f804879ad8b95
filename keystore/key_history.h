// Decides which keys to serve, from what a key directory holds now and all that it held before.
// A plain data structure: no files, clock or threads.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "keystore/key_id.h"
#include "keystore/key_set.h"
#include "keystore/name_state.h"

namespace pqbatch {

// What a directory holds for one name. Each error names its file.
struct NameFiles {
  absl::StatusOr<NameState> state;
  uint64_t needed_generation = kNoStateFile;  // The highest in the name's marks and key files.
  // By version, without those that `state` has destroyed. `state` and `primary` are not filled in.
  std::map<uint32_t, absl::StatusOr<KeyEntry>> keys = {};
};

// The state's own error, or FAILED_PRECONDITION if the other files show that it is not the latest.
absl::Status CheckStateIsCurrent(const NameFiles& files);

struct KeySelection {
  std::vector<KeyEntry> entries;
  std::map<std::string, absl::Status> problems;  // By file name; each message names the file.
  std::vector<KeyId> missing;  // Once selected and never destroyed, but now without a file.
};

// Whatever order the files come and go in:
//   - A name's state is the merge of all its states so far, in which the later choice stands.
//   - An id stands for one key only.
//   - A key is added or enabled only while its file is good and its name's state file is the latest
//     known. Otherwise it stays as it was, except that it can be disabled or destroyed.
//   - A key whose file is gone is dropped.
class KeyHistory {
 public:
  // Nothing is ever forgotten. So once the history holds `max_records` names, keys and lines of
  // state, it takes in no new name or key.
  explicit KeyHistory(size_t max_records = 1'000'000) : max_records_(max_records) {}

  // Cost: n log n in the size of the directory and of the history.
  KeySelection Update(const std::map<std::string, NameFiles>& directory);

 private:
  struct Key {
    KeyEntry entry;        // As last selected. Its private key is let go once it is dropped.
    bool dropped = false;  // Its file went, and has not come back good.
  };
  struct Name {
    NameState state;
    std::map<uint32_t, Key> keys = {};
  };

  bool IsFull() const;
  static void Merge(const NameState& state, bool known_keys_only, Name& name);
  static void Admit(const NameFiles& files, bool trusted, Name& name, KeySelection& selection);
  static void Select(const NameFiles* files, Name& name, KeySelection& selection);

  const size_t max_records_;
  std::map<std::string, Name> names_;
};

}  // namespace pqbatch
