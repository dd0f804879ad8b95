// What can change about one name's versions. Each choice carries the generation that made it, so
// that any two states of a name, however they came apart, can be merged without losing a later one.
#pragma once

#include <absl/time/time.h>

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace pqbatch {

// A state's generation rises with each change. The lowest two stand for files that state none.
inline constexpr uint64_t kNoStateFile = 0;
inline constexpr uint64_t kFormat1Generation = 1;
inline constexpr uint64_t kFirstGeneration = 2;
inline constexpr uint64_t kMaxGeneration = 999'999'999'999'999'999;

// Decimal with no sign and no leading zero, up to kMaxGeneration.
std::optional<uint64_t> ParseGeneration(std::string_view text);

// Of two choices the greater stands: the later one, or in a tie the greater value.
template <typename Value>
struct Choice {
  uint64_t generation = 0;  // 0 for a default, and for all that format 1 holds.
  Value value;

  friend auto operator<=>(const Choice&, const Choice&) = default;
};

// What is remembered of a destroyed version. The strings are "unknown" if its file was damaged.
struct Tombstone {
  std::string scheme = "unknown";
  std::string fingerprint = "unknown";
  absl::Time create_time = absl::UnixEpoch();
};

// Both ends count.
struct VersionRange {
  uint32_t first;
  uint32_t last;

  friend auto operator<=>(const VersionRange&, const VersionRange&) = default;
};

// The defaults are the state of a name that has no state file.
struct NameState {
  std::string name;
  uint64_t generation = kNoStateFile;
  Choice<uint32_t> primary = {0, 1};
  std::map<uint32_t, Choice<bool>> disabled = {};  // False for a version that was enabled again.
  std::map<uint32_t, Tombstone> destroyed = {};    // For good, whatever `disabled` says.
  std::set<VersionRange> reserved = {};  // Never given to a new key. Servers take no notice.

  bool IsDisabled(uint32_t version) const;
};

}  // namespace pqbatch
