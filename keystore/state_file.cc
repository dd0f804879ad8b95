#include "keystore/state_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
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
constexpr char kFormat1[] = "pqbatch-state 1\n";
constexpr char kFormat2[] = "pqbatch-state 2\n";
constexpr size_t kMaxLineBytes = 256;
constexpr size_t kMaxWordBytes = 64;

std::string ChecksumLine(std::string_view covered) {
  const Digest256 digest = Sha256({AsBytes(covered)});
  return absl::StrCat("sha256 ", absl::BytesToHexString(std::string(AsText(digest))), "\n");
}

absl::Status Malformed() {
  return absl::DataLossError("it is damaged (a line is malformed); restore it from a backup");
}

bool IsWord(const std::string& text) {
  return !text.empty() && text.size() <= kMaxWordBytes &&
         std::ranges::all_of(text, absl::ascii_isgraph);
}

// Skips what it does not understand, which the caller notices by encoding the result again.
void ReadLine(const std::vector<std::string>& words, NameState& state) {
  if (words.size() < 2 || !std::ranges::all_of(words, IsWord)) return;
  if (words[0] == "name") state.name = words[1];
  if (words[0] == "generation") state.generation = ParseGeneration(words[1]).value_or(0);
  const std::optional<uint32_t> version = ParseKeyVersion(words[1]);
  if (!version) return;
  if (words[0] == "reserved" && words.size() == 3 && state.generation >= kFirstGeneration) {
    const uint32_t last = ParseKeyVersion(words[2]).value_or(0);
    if (last >= *version) state.reserved.insert({*version, last});
  }
  const uint64_t made_in = words.size() == 3 ? ParseGeneration(words[2]).value_or(0) : 0;
  if (made_in > state.generation) return;
  if (words[0] == "primary") state.primary = {made_in, *version};
  if (words[0] == "disabled") state.disabled[*version] = {made_in, true};
  if (words[0] == "enabled" && made_in >= kFirstGeneration) {
    state.disabled[*version] = {made_in, false};
  }
  int64_t seconds = 0;
  if (words[0] == "destroyed" && words.size() == 5 && absl::SimpleAtoi(words[4], &seconds)) {
    state.destroyed[*version] = {words[2], words[3], absl::FromUnixSeconds(seconds)};
  }
}

}  // namespace

std::string EncodeStateFile(const NameState& state) {
  const bool format2 = state.generation >= kFirstGeneration;
  std::string text = absl::StrCat(format2 ? kFormat2 : kFormat1, "name ", state.name, "\n");
  if (format2) absl::StrAppend(&text, "generation ", state.generation, "\n");
  const auto append_choice = [&](const char* word, uint32_t version, uint64_t made_in) {
    absl::StrAppend(&text, word, " ", version, format2 ? absl::StrCat(" ", made_in) : "", "\n");
  };
  append_choice("primary", state.primary.value, state.primary.generation);
  for (const auto& [version, disabled] : state.disabled) {
    append_choice(disabled.value ? "disabled" : "enabled", version, disabled.generation);
  }
  for (const auto& [version, tombstone] : state.destroyed) {
    absl::StrAppend(&text, "destroyed ", version, " ", tombstone.scheme, " ", tombstone.fingerprint,
                    " ", absl::ToUnixSeconds(tombstone.create_time), "\n");
  }
  for (const VersionRange& range : state.reserved) {
    absl::StrAppend(&text, "reserved ", range.first, " ", range.last, "\n");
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
  if (!text.starts_with(kFormat1) && !text.starts_with(kFormat2)) {
    return absl::UnimplementedError(
        "it has a format version that this release cannot read; upgrade pqbatch");
  }
  if (static_cast<size_t>(std::ranges::count(text, '\n')) > kMaxStateFileLines) {
    return absl::DataLossError(absl::StrFormat(
        "it has more than the limit of %d lines; restore it from a backup", kMaxStateFileLines));
  }
  NameState state{.name = "", .generation = kFormat1Generation};
  for (const auto line : absl::StrSplit(absl::string_view(covered.data(), covered.size()), '\n')) {
    if (line.size() > kMaxLineBytes) return Malformed();
    ReadLine(absl::StrSplit(line, ' '), state);
  }
  if (IsKeyName(state.name) && EncodeStateFile(state) == text) return state;
  return Malformed();
}

}  // namespace pqbatch
