#include "server/keys/key_ring.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <map>
#include <set>
#include <span>
#include <utility>

#include "core/base/constant_time.h"
#include "core/base/status.h"
#include "keystore/key_directory.h"
#include "keystore/key_history.h"
#include "util/log.h"
#include "util/mutex.h"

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
                                     std::span<const WrappingKey> wrapping_keys,
                                     const KeySet& current) {
  ASSIGN_OR_RETURN(StoredKeyPtr key, MakeStoredKey(file, wrapping_keys));
  if (!key->scheme->info().reusable && !options.allow_single_use_keys) {
    return absl::Status(
        kRefused,
        absl::StrFormat("key %s is a %s key, which decoding failures reveal if it is used "
                        "more than once; use GenerateEphemeralKeys, or for conformance "
                        "work pass --allow_reusable_qcmdpc_keys",
                        key->id, key->scheme->name()));
  }
  const KeyEntry* const old = current.FindEntry(key->id);
  return old != nullptr && old->key != nullptr && SameKey(*old->key, *key) ? old->key : key;
}

absl::Status Vanished(const std::vector<KeyId>& missing) {
  return absl::NotFoundError(absl::StrFormat(
      "keys whose files have vanished are no longer served (%d, starting with %s); put the files "
      "back, or restart the server if they are meant to be gone",
      missing.size(), missing.front().ToString()));
}

}  // namespace

struct KeyRing::State {
  explicit State(KeyRingOptions given) : options(std::move(given)) {}

  std::shared_ptr<const KeySet> Snapshot() const {
    const MutexLock lock(mutex);
    return keys;
  }

  // A fault in the wrapping keys must not keep a key from being disabled, so it is set aside.
  absl::StatusOr<KeySelection> Read(absl::Status& wrapping_fault) REQUIRES(reload_mutex) {
    std::vector<WrappingKey> wrapping_keys = options.wrapping_keys;
    if (options.add_wrapping_keys) wrapping_fault = options.add_wrapping_keys(wrapping_keys);
    const std::shared_ptr<const KeySet> current = Snapshot();
    const auto load = [&](const KeyFile& file) {
      return LoadKey(file, options, wrapping_keys, *current);
    };
    ASSIGN_OR_RETURN(const DirectoryContents contents, ReadKeyDirectory(options.directory, load));
    for (const std::string& warning : contents.warnings) {
      if (!warnings.contains(warning)) Log(LogLevel::kWarning, warning);
    }
    warnings = {contents.warnings.begin(), contents.warnings.end()};
    return history.Update(contents.names);
  }

  // Serves the entries, and logs the problems that are new.
  void Adopt(KeySelection selection) REQUIRES(reload_mutex) {
    auto next = std::make_shared<const KeySet>(std::move(selection.entries));
    {
      const MutexLock lock(mutex);
      keys.swap(next);
      skipped_files = selection.problems.size();
      missing_keys = selection.missing.size();
    }
    for (const auto& [file, problem] : selection.problems) {
      if (problems[file] == problem) continue;
      Log(problem.code() == kRefused ? LogLevel::kWarning : LogLevel::kError,
          absl::StrCat("skipping a file: ", problem.message()));
    }
    problems = std::move(selection.problems);
  }

  // The result of a reload. Each bad file has had a log line of its own, so vanished ones go first.
  absl::Status Judge(const KeySelection& selection) REQUIRES(reload_mutex) {
    std::erase_if(bad_from_start,
                  [&](const std::string& file) { return !selection.problems.contains(file); });
    if (!selection.missing.empty()) return Vanished(selection.missing);
    for (const auto& [file, problem] : selection.problems) {
      if (problem.code() != kRefused && !bad_from_start.contains(file)) return problem;
    }
    return absl::OkStatus();
  }

  const KeyRingOptions options;

  Mutex reload_mutex;  // Taken before `mutex`.
  KeyHistory history GUARDED_BY(reload_mutex);
  std::set<std::string> bad_from_start GUARDED_BY(reload_mutex);
  std::set<std::string> warnings GUARDED_BY(reload_mutex);  // These two have been logged.
  std::map<std::string, absl::Status> problems GUARDED_BY(reload_mutex);

  mutable Mutex mutex;
  std::shared_ptr<const KeySet> keys GUARDED_BY(mutex) =
      std::make_shared<const KeySet>(std::vector<KeyEntry>());
  size_t skipped_files GUARDED_BY(mutex) = 0;
  size_t missing_keys GUARDED_BY(mutex) = 0;
};

KeyRing::KeyRing(KeyRingOptions options) : state_(std::make_unique<State>(std::move(options))) {}

KeyRing::~KeyRing() = default;

absl::StatusOr<std::unique_ptr<KeyRing>> KeyRing::Open(KeyRingOptions options) {
  std::unique_ptr<KeyRing> ring(new KeyRing(std::move(options)));
  State& state = *ring->state_;
  const MutexLock lock(state.reload_mutex);
  absl::Status wrapping_fault;
  ASSIGN_OR_RETURN(KeySelection selection, state.Read(wrapping_fault));
  RETURN_IF_ERROR(wrapping_fault);
  for (const auto& [file, problem] : selection.problems) {
    if (absl::IsUnauthenticated(problem)) return problem;
    state.bad_from_start.insert(file);
  }
  state.Adopt(std::move(selection));
  return ring;
}

std::shared_ptr<const KeySet> KeyRing::Snapshot() const { return state_->Snapshot(); }

absl::Status KeyRing::Reload() {
  State& state = *state_;
  const MutexLock lock(state.reload_mutex);
  absl::Status result;
  ASSIGN_OR_RETURN(KeySelection selection, state.Read(result));
  result.Update(state.Judge(selection));
  state.Adopt(std::move(selection));
  return result;
}

KeyRingStats KeyRing::stats() const {
  const MutexLock lock(state_->mutex);
  return {state_->skipped_files, state_->missing_keys};
}

}  // namespace pqbatch
