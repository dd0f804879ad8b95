#include "keystore/state_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "keystore/key_id.h"

namespace pqbatch {
namespace {

constexpr char kMagic[] = "pqbatch-state ";
constexpr char kFirstLine[] = "pqbatch-state 1\n";

std::string ChecksumLine(std::string_view covered) {
  const Digest256 digest = Sha256({AsBytes(covered)});
  return absl::StrCat("sha256 ", absl::BytesToHexString(std::string(AsText(digest))), "\n");
}

bool IsWord(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isgraph);
}

// Skips what it does not understand, which the caller notices by encoding the result again.
void ReadLine(const std::vector<std::string>& words, NameState& state) {
  if (words.size() < 2 || !std::ranges::all_of(words, IsWord)) return;
  if (words[0] == "name") state.name = words[1];
  const std::optional<uint32_t> version = ParseKeyVersion(words[1]);
  if (!version) return;
  if (words[0] == "primary") state.primary = *version;
  if (words[0] == "disabled") state.disabled.insert(*version);
  int64_t seconds = 0;
  if (words[0] == "destroyed" && words.size() == 5 && absl::SimpleAtoi(words[4], &seconds)) {
    state.destroyed[*version] = {words[2], words[3], absl::FromUnixSeconds(seconds)};
  }
}

}  // namespace

std::string EncodeStateFile(const NameState& state) {
  std::string text =
      absl::StrCat(kFirstLine, "name ", state.name, "\nprimary ", state.primary, "\n");
  for (const uint32_t version : state.disabled) absl::StrAppend(&text, "disabled ", version, "\n");
  for (const auto& [version, tombstone] : state.destroyed) {
    absl::StrAppend(&text, "destroyed ", version, " ", tombstone.scheme, " ", tombstone.fingerprint,
                    " ", absl::ToUnixSeconds(tombstone.create_time), "\n");
  }
  return text + ChecksumLine(text);
}

absl::StatusOr<NameState> ParseStateFile(std::string_view text) {
  const std::string_view covered = text.substr(0, text.rfind("sha256 "));
  if (!text.starts_with(kMagic) || text.substr(covered.size()) != ChecksumLine(covered)) {
    return absl::DataLossError(
        "it is damaged (its checksum is wrong); restore it from a backup, and change it only with "
        "`pqbatch keys`");
  }
  if (!text.starts_with(kFirstLine)) {
    return absl::UnimplementedError(
        "it has a format version that this release cannot read; upgrade pqbatch");
  }
  NameState state;
  for (const auto line : absl::StrSplit(absl::string_view(covered.data(), covered.size()), '\n')) {
    ReadLine(absl::StrSplit(line, ' '), state);
  }
  if (IsKeyName(state.name) && EncodeStateFile(state) == text) return state;
  return absl::DataLossError("it is damaged (a line is malformed); restore it from a backup");
}

}  // namespace pqbatch
