#include "keystore/key_history.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/status.h"
#include "keystore/file_names.h"

namespace pqbatch {
namespace {

KeyState StateOf(const NameState& state, uint32_t version) {
  if (state.destroyed.contains(version)) return KeyState::kDestroyed;
  return state.IsDisabled(version) ? KeyState::kDisabled : KeyState::kEnabled;
}

absl::Status Refusal(const std::string& file, const std::string& reason) {
  return absl::FailedPreconditionError(absl::StrFormat("cannot use %s: %s", file, reason));
}

absl::Status Outdated(const NameState& state, const std::string& evidence,
                      const std::string& cure) {
  const char* const fault = state.generation == kNoStateFile ? "missing" : "out of date";
  return Refusal(
      StateFileName(state.name),
      absl::StrFormat("it is %s, since %s; put the latest one back, or %s", fault, evidence, cure));
}

// Whether a server that started now would be in the state that this one has `seen`.
absl::Status CheckAgainstHistory(const NameFiles& files, const NameState& seen) {
  RETURN_IF_ERROR(CheckStateIsCurrent(files));
  const NameState& state = *files.state;
  const auto goes_back = [&](uint32_t version, const char* made, const char* command) {
    const std::string id = KeyId{state.name, version}.ToString();
    return Outdated(state, absl::StrFormat("this server has seen %s %s", id, made),
                    absl::StrFormat("say what you want with `pqbatch keys %s`", command));
  };
  for (const auto& [version, file] : files.keys) {
    const KeyState latest = StateOf(seen, version);
    if (latest == StateOf(state, version)) continue;
    return goes_back(version, KeyStateName(latest),
                     latest == KeyState::kDestroyed ? "destroy" : "enable` or `disable");
  }
  if (state.primary.value != seen.primary.value) {
    return goes_back(seen.primary.value, "promoted", "promote");
  }
  if (state.generation >= seen.generation) return absl::OkStatus();
  return Outdated(state, "this server has seen a later one", "restart the server to start over");
}

absl::Status HistoryFull(const std::string& name) {
  return Refusal(StateFileName(name),
                 "this server has seen as many keys as it can remember; restart it");
}

}  // namespace

absl::Status CheckStateIsCurrent(const NameFiles& files) {
  RETURN_IF_ERROR(files.state.status());
  if (files.state->generation >= files.needed_generation) return absl::OkStatus();
  return Outdated(
      *files.state,
      absl::StrFormat("the name's other files need generation %d", files.needed_generation),
      "if that is lost, make a new one with `pqbatch keys recover`");
}

KeySelection KeyHistory::Update(const std::map<std::string, NameFiles>& directory) {
  KeySelection selection;
  const bool full = IsFull();
  for (const auto& [text, files] : directory) {
    if (full && !names_.contains(text)) {
      selection.problems[StateFileName(text)] = HistoryFull(text);
      continue;
    }
    Name& name = names_.try_emplace(text, Name{{.name = text}}).first->second;
    if (files.state.ok()) Merge(*files.state, full, name);
    const absl::Status trust = full ? HistoryFull(text) : CheckAgainstHistory(files, name.state);
    if (!trust.ok()) selection.problems[StateFileName(text)] = trust;
    Admit(files, trust.ok(), name, selection);
  }
  for (auto& [text, name] : names_) {
    const auto files = directory.find(text);
    Select(files == directory.end() ? nullptr : &files->second, name, selection);
  }
  return selection;
}

bool KeyHistory::IsFull() const {
  size_t records = names_.size();
  for (const auto& [text, name] : names_) {
    records += name.keys.size() + name.state.disabled.size() + name.state.destroyed.size();
  }
  return records >= max_records_;
}

void KeyHistory::Merge(const NameState& state, bool known_keys_only, Name& name) {
  const auto matters = [&](uint32_t version) {
    return !known_keys_only || name.keys.contains(version);
  };
  NameState& seen = name.state;
  seen.generation = std::max(seen.generation, state.generation);
  seen.primary = std::max(seen.primary, state.primary);
  for (const auto& [version, choice] : state.disabled) {
    if (matters(version)) seen.disabled[version] = std::max(seen.disabled[version], choice);
  }
  for (const auto& [version, tombstone] : state.destroyed) {
    if (matters(version)) seen.destroyed.try_emplace(version, tombstone);
  }
}

// The only step that widens access.
void KeyHistory::Admit(const NameFiles& files, bool trusted, Name& name, KeySelection& selection) {
  for (const auto& [version, file] : files.keys) {
    const KeyId id{name.state.name, version};
    const auto known = name.keys.find(version);
    if (!file.ok()) {
      selection.problems[KeyFileName(id)] = file.status();
    } else if (known != name.keys.end() && (known->second.entry.scheme != file->scheme ||
                                            known->second.entry.fingerprint != file->fingerprint)) {
      selection.problems[KeyFileName(id)] =
          Refusal(KeyFileName(id),
                  absl::StrFormat("it holds another key than the %s that this server has served; "
                                  "put the old file back, and add the new key as a new version",
                                  id.ToString()));
    } else if (trusted) {
      name.keys[version] = {*file};
    }
  }
}

// `files` is null if the name has none.
void KeyHistory::Select(const NameFiles* files, Name& name, KeySelection& selection) {
  const NameState& state = name.state;
  for (auto& [version, key] : name.keys) {
    const bool destroyed = state.destroyed.contains(version);
    const bool present = files != nullptr && files->keys.contains(version);
    if (!present && !destroyed) selection.missing.push_back(key.entry.id);
    if (!present || destroyed) {
      key.dropped = true;
      key.entry.key = nullptr;
    }
    if (key.dropped) continue;
    if (state.IsDisabled(version)) key.entry.state = KeyState::kDisabled;
    key.entry.primary = version == state.primary.value;
    selection.entries.push_back(key.entry);
  }
  if (files == nullptr) return;
  for (const auto& [version, tombstone] : state.destroyed) {
    selection.entries.push_back({{state.name, version},
                                 tombstone.scheme,
                                 tombstone.fingerprint,
                                 tombstone.create_time,
                                 KeyState::kDestroyed,
                                 version == state.primary.value,
                                 nullptr});
  }
}

}  // namespace pqbatch
