#include "keystore/key_id.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <charconv>

#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch {
namespace {

constexpr size_t kMaxNameBytes = 63;

bool IsLowerOrDigit(char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c); }

}  // namespace

std::string KeyId::ToString() const { return absl::StrCat(name, "/", version); }

bool IsKeyName(std::string_view text) {
  return !text.empty() && text.size() <= kMaxNameBytes && IsLowerOrDigit(text.front()) &&
         std::ranges::all_of(text,
                             [](char c) { return IsLowerOrDigit(c) || c == '_' || c == '-'; });
}

absl::Status CheckKeyName(std::string_view text) {
  if (IsKeyName(text)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is not a key name: use 1 to %d of a-z, 0-9, '_' and '-', and start with "
                      "a letter or a digit",
                      Quoted(text), kMaxNameBytes));
}

std::optional<uint32_t> ParseKeyVersion(std::string_view text) {
  if (text.empty() || text.front() == '0') return std::nullopt;
  uint32_t version = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), version);
  if (error != std::errc() || end != text.end() || version > kMaxKeyVersion) return std::nullopt;
  return version;
}

absl::StatusOr<KeyId> ParseKeyId(std::string_view text) {
  if (text.empty()) {
    return absl::InvalidArgumentError("the key id is empty; give NAME/VERSION, such as orders/1");
  }
  const std::string name(KeyNameOf(text));
  RETURN_IF_ERROR(CheckKeyName(name));
  if (name.size() == text.size()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "'%s' is a bare name, but this needs the key's full id, NAME/VERSION, such as '%s/1'", name,
        name));
  }
  const std::optional<uint32_t> version = ParseKeyVersion(text.substr(name.size() + 1));
  if (version) return KeyId{name, *version};
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is not a key id: after the slash comes a version number from 1, as in '%s/1'",
      Quoted(text), name));
}

}  // namespace pqbatch
