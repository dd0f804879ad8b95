// The names and ids of stored keys. An id is NAME/VERSION, as in orders/3.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pqbatch {

inline constexpr uint32_t kMaxKeyVersion = 999'999'999;

struct KeyId {
  std::string name;
  uint32_t version = 0;  // From 1.

  std::string ToString() const;
  friend auto operator<=>(const KeyId&, const KeyId&) = default;
};

// [a-z0-9][a-z0-9_-]{0,62}, which is safe in a path, a log line and a metric.
bool IsKeyName(std::string_view text);
absl::Status CheckKeyName(std::string_view text);

// Decimal with no sign and no leading zero, so that a key has one id.
std::optional<uint32_t> ParseKeyVersion(std::string_view text);

// INVALID_ARGUMENT for anything else, a bare name included.
absl::StatusOr<KeyId> ParseKeyId(std::string_view text);

// What comes before the first slash, or all of a bare name. Checks nothing.
inline std::string_view KeyNameOf(std::string_view id) { return id.substr(0, id.find('/')); }

}  // namespace pqbatch
