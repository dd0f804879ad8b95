#include "keystore/key_set.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "keystore/fingerprint.h"
#include "util/log.h"

namespace pqbatch {
namespace {

absl::Status Unknown(std::string_view id) {
  return absl::NotFoundError(absl::StrFormat(
      "there is no key %s; ListKeys shows the keys that are served, and the server's log names any "
      "file that it skipped",
      Quoted(id)));
}

}  // namespace

const char* KeyStateName(KeyState state) {
  if (state == KeyState::kEnabled) return "enabled";
  return state == KeyState::kDisabled ? "disabled" : "destroyed";
}

std::string Fingerprint(const Digest256& public_key_sha256) {
  return absl::BytesToHexString(std::string(AsText(public_key_sha256)));
}

KeySet::KeySet(std::vector<KeyEntry> entries) : entries_(std::move(entries)) {
  std::ranges::sort(entries_, {}, &KeyEntry::id);
  for (size_t i = 0; i < entries_.size(); ++i) by_id_.emplace(entries_[i].id.ToString(), i);
}

absl::StatusOr<StoredKeyPtr> KeySet::Find(std::string_view id, std::string_view fingerprint) const {
  const KeyEntry* const entry = FindEntry(id);
  if (entry == nullptr) {
    RETURN_IF_ERROR(ParseKeyId(id).status());
    return Unknown(id);
  }
  if (entry->state == KeyState::kDestroyed) {
    return absl::NotFoundError(absl::StrFormat("key %s was destroyed", Quoted(id)));
  }
  if (entry->state == KeyState::kDisabled) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "key %s is disabled; `pqbatch keys enable` puts it back in service", Quoted(id)));
  }
  if (fingerprint.empty()) return entry->key;
  const absl::Status pin = CheckFingerprint(entry->key->fingerprint, fingerprint);
  if (pin.ok()) return entry->key;
  return absl::Status(pin.code(), absl::StrFormat("key %s: %s", Quoted(id), pin.message()));
}

absl::StatusOr<StoredKeyPtr> KeySet::FindOrPrimary(std::string_view id_or_name) const {
  if (!IsKeyName(id_or_name)) return Find(id_or_name);
  const std::span<const KeyEntry> versions = VersionsOf(id_or_name);
  if (versions.empty()) return Unknown(id_or_name);
  const auto primary = std::ranges::find_if(versions, &KeyEntry::primary);
  if (primary != versions.end() && primary->state == KeyState::kEnabled) return primary->key;
  return absl::FailedPreconditionError(absl::StrFormat(
      "the primary version of key %s is %s; choose another with `pqbatch keys promote`, or give a "
      "full id",
      Quoted(id_or_name), primary == versions.end() ? "not loaded" : KeyStateName(primary->state)));
}

std::span<const KeyEntry> KeySet::EntriesAfter(const KeyId& id) const {
  return {std::ranges::upper_bound(entries_, id, {}, &KeyEntry::id), entries_.end()};
}

const KeyEntry* KeySet::FindEntry(std::string_view id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &entries_[found->second];
}

std::span<const KeyEntry> KeySet::VersionsOf(std::string_view name) const {
  const auto [first, last] = std::ranges::equal_range(
      entries_, name, {}, [](const KeyEntry& entry) -> std::string_view { return entry.id.name; });
  return {first, last};
}

}  // namespace pqbatch
