// The file that holds what can change about one name's versions (docs/formats.md). No function
// here touches the disk.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace pqbatch {

inline constexpr size_t kMaxStateFileBytes = 16 << 20;

// What is remembered of a destroyed version. The strings are "unknown" if its file was damaged.
struct Tombstone {
  std::string scheme = "unknown";
  std::string fingerprint = "unknown";
  absl::Time create_time = absl::UnixEpoch();
};

// The defaults are the state of a name that has no state file.
struct NameState {
  std::string name;
  uint32_t primary = 1;
  std::set<uint32_t> disabled = {};
  std::map<uint32_t, Tombstone> destroyed = {};
};

std::string EncodeStateFile(const NameState& state);

// DATA_LOSS if the text is damaged or no state file; UNIMPLEMENTED if a later release wrote it.
absl::StatusOr<NameState> ParseStateFile(std::string_view text);

}  // namespace pqbatch
