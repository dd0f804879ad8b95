#include "server/keys/key_ring.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <map>
#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

#include "core/base/constant_time.h"
#include "core/base/status.h"
#include "keystore/key_directory.h"
#include "server/keys/key_cache.h"
#include "util/log.h"

namespace pqbatch {
namespace {

// The code of a key that is intact, but that the options do not let us serve.
constexpr absl::StatusCode kRefused = absl::StatusCode::kAborted;

bool SameKey(const StoredKey& a, const StoredKey& b) {
  return a.scheme == b.scheme && a.fingerprint == b.fingerprint &&
         a.public_key_sha3 == b.public_key_sha3 && a.private_key.size() == b.private_key.size() &&
         // Public: it tells only whether a file was replaced.
         Declassified(MaskIfBytesEqual(a.private_key, b.private_key));
}

absl::StatusOr<StoredKeyPtr> LoadKey(const KeyFile& file, const KeyRingOptions& options,
                                     const KeySet& current) {
  ASSIGN_OR_RETURN(StoredKeyPtr key, MakeStoredKey(file, options.wrapping_keys));
  if (!key->scheme->info().reusable && !options.allow_single_use_keys) {
    return absl::Status(
        kRefused,
        absl::StrFormat("key %s is a %s key, which decoding failures reveal if it is used "
                        "more than once; use GenerateEphemeralKeys, or for conformance "
                        "work pass --allow_reusable_qcmdpc_keys",
                        key->id, key->scheme->name()));
  }
  const KeyEntry* const old = current.FindEntry(key->id);
  if (old == nullptr || old->key == nullptr) return key;
  if (SameKey(*old->key, *key)) return old->key;
  if (old->key->scheme == key->scheme && old->fingerprint == key->fingerprint) return key;
  return absl::FailedPreconditionError(absl::StrFormat(
      "it now holds another key than the %s that is being served; put the old file back, and add "
      "the new key as a new version",
      key->id));
}

template <typename T>
KeyCache::Callback Typed(KeyRing::Callback<std::shared_ptr<const T>> done) {
  return [done = std::move(done)](const absl::StatusOr<KeyCache::Value>& value) {
    if (!value.ok()) return done(value.status());
    done(std::static_pointer_cast<const T>(*value));
  };
}

}  // namespace

struct KeyRing::State {
  explicit State(KeyRingOptions given)
      : options(std::move(given)), cache(options.cache_bytes, options.isa) {}

  std::shared_ptr<const KeySet> Snapshot() const {
    const std::lock_guard lock(mutex);
    return keys;
  }

  absl::StatusOr<DirectoryContents> Read() const {
    const std::shared_ptr<const KeySet> current = Snapshot();
    return ReadKeyDirectory(options.directory,
                            [&](const KeyFile& file) { return LoadKey(file, options, *current); });
  }

  // Logs what has not been said yet, and serves the entries.
  void Adopt(DirectoryContents contents) {
    for (const auto& [file, problem] : contents.problems) {
      if (skipped.contains(file)) continue;
      Log(problem.code() == kRefused ? LogLevel::kWarning : LogLevel::kError,
          absl::StrCat("skipping a file: ", problem.message()));
    }
    for (const std::string& warning : contents.warnings) {
      if (!warnings.contains(warning)) Log(LogLevel::kWarning, warning);
    }
    warnings = {contents.warnings.begin(), contents.warnings.end()};

    std::unordered_set<StoredKeyPtr> served;
    for (const KeyEntry& entry : contents.entries) {
      if (entry.state == KeyState::kEnabled) served.insert(entry.key);
    }
    cache.SetKeys(std::move(served));
    auto next = std::make_shared<const KeySet>(std::move(contents.entries));
    const std::lock_guard lock(mutex);
    keys.swap(next);
    skipped.swap(contents.problems);
  }

  const KeyRingOptions options;

  std::mutex reload_mutex;  // Held to write anything below.
  std::set<std::string> warnings;

  mutable std::mutex mutex;  // Also held to write these two; either one suffices to read them.
  std::shared_ptr<const KeySet> keys = std::make_shared<const KeySet>(std::vector<KeyEntry>());
  std::map<std::string, absl::Status> skipped;

  KeyCache cache;  // Last, so that its threads stop first.
};

KeyRing::KeyRing(KeyRingOptions options) : state_(std::make_unique<State>(std::move(options))) {}

KeyRing::~KeyRing() = default;

absl::StatusOr<std::unique_ptr<KeyRing>> KeyRing::Open(KeyRingOptions options) {
  std::unique_ptr<KeyRing> ring(new KeyRing(std::move(options)));
  ASSIGN_OR_RETURN(DirectoryContents contents, ring->state_->Read());
  for (const auto& [file, problem] : contents.problems) {
    if (absl::IsUnauthenticated(problem)) return problem;
  }
  ring->state_->Adopt(std::move(contents));
  return ring;
}

std::shared_ptr<const KeySet> KeyRing::Snapshot() const { return state_->Snapshot(); }

absl::Status KeyRing::Reload() {
  const std::lock_guard lock(state_->reload_mutex);
  ASSIGN_OR_RETURN(DirectoryContents contents, state_->Read());
  // A file that was bad from the start must not block every later change.
  for (const auto& [file, problem] : contents.problems) {
    if (problem.code() != kRefused && !state_->skipped.contains(file)) return problem;
  }
  state_->Adopt(std::move(contents));
  return absl::OkStatus();
}

KeyRing::PreparedPtr KeyRing::CachedPrepared(const StoredKey& key) {
  return std::static_pointer_cast<const PreparedKey>(state_->cache.Find(key, KeyCache::kPrepared));
}

KeyRing::PublicKeyPtr KeyRing::CachedPublicKey(const StoredKey& key) {
  return std::static_pointer_cast<const Bytes>(state_->cache.Find(key, KeyCache::kPublic));
}

void KeyRing::GetPrepared(const StoredKeyPtr& key, Callback<PreparedPtr> done) {
  state_->cache.Get(key, KeyCache::kPrepared, Typed<PreparedKey>(std::move(done)));
}

void KeyRing::GetPublicKey(const StoredKeyPtr& key, Callback<PublicKeyPtr> done) {
  state_->cache.Get(key, KeyCache::kPublic, Typed<Bytes>(std::move(done)));
}

KeyRingStats KeyRing::stats() const {
  const KeyCache::Stats cache = state_->cache.stats();
  const std::lock_guard lock(state_->mutex);
  return {state_->skipped.size(), cache.bytes, cache.misses, cache.evictions};
}

}  // namespace pqbatch
