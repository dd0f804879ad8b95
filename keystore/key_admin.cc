#include "keystore/key_admin.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <vector>

#include "core/base/status.h"
#include "keystore/key_directory.h"
#include "util/files.h"

namespace pqbatch {
namespace {

constexpr mode_t kDirectoryMode = 0700;
constexpr mode_t kFileMode = 0600;

std::string KeyPath(const std::string& directory, const KeyId& id) {
  return absl::StrCat(directory, "/", KeyFileName(id));
}

// The lock lasts as long as the descriptor. Its holder removes what a killed writer left behind,
// which may be a copy of a private key.
absl::StatusOr<Descriptor> Lock(const std::string& directory) {
  Descriptor lock(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock.valid()) return FileError("open the key directory", directory);
  while (flock(lock.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return FileError("lock the key directory", directory);
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ListDirectory(directory));
  for (const std::string& file : files) {
    if (file.starts_with(kTemporaryPrefix)) unlinkat(lock.get(), file.c_str(), 0);
  }
  return lock;
}

// Damaged files count, and so does every version that the state remembers.
absl::StatusOr<KeyId> NextId(const std::string& directory, const std::string& name) {
  ASSIGN_OR_RETURN(const NameState state, ReadState(directory, name));
  uint32_t last = state.primary > 1 ? state.primary : 0;
  if (!state.disabled.empty()) last = std::max(last, *state.disabled.rbegin());
  if (!state.destroyed.empty()) last = std::max(last, state.destroyed.rbegin()->first);
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ListDirectory(directory));
  for (const std::string& file : files) {
    const std::optional<KeyId> id = ParseKeyFileName(file);
    if (id && id->name == name) last = std::max(last, id->version);
  }
  if (last < kMaxKeyVersion) return KeyId{name, last + 1};
  return absl::OutOfRangeError(
      absl::StrFormat("key '%s' has used its last version number; choose another name", name));
}

absl::Status CheckExists(const std::string& directory, const KeyId& id, const NameState& state) {
  if (state.destroyed.contains(id.version)) {
    return absl::NotFoundError(absl::StrFormat("key %s was destroyed", id.ToString()));
  }
  struct stat facts{};
  if (lstat(KeyPath(directory, id).c_str(), &facts) == 0) return absl::OkStatus();
  if (errno != ENOENT) return FileError("read", KeyPath(directory, id));
  return absl::NotFoundError(absl::StrFormat(
      "there is no key %s in %s; `pqbatch keys list` shows the keys", id.ToString(), directory));
}

absl::Status WriteState(const std::string& directory, const NameState& state) {
  return WriteFileAtomically(absl::StrCat(directory, "/", StateFileName(state.name)),
                             AsBytes(EncodeStateFile(state)), kFileMode, IfExists::kReplace);
}

absl::Status ChangeState(const std::string& directory, const KeyId& id,
                         const std::function<absl::Status(NameState&)>& change) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameState state, ReadState(directory, id.name));
  RETURN_IF_ERROR(CheckExists(directory, id, state));
  RETURN_IF_ERROR(change(state));
  return WriteState(directory, state);
}

Tombstone MakeTombstone(const std::string& directory, const KeyId& id) {
  const absl::StatusOr<KeyMetadata> metadata = ReadKeyMetadata(directory, id);
  if (!metadata.ok()) return {};
  return {metadata->scheme, Fingerprint(metadata->public_key_sha256), metadata->create_time};
}

}  // namespace

absl::StatusOr<KeyId> AddKey(const std::string& directory, const std::string& name,
                             const Scheme& scheme, const KeyPair& pair,
                             const WrappingKey* wrapping_key, Isa isa) {
  RETURN_IF_ERROR(CheckKeyName(name));
  RETURN_IF_ERROR(scheme.CheckKeyPair(pair, isa));
  RETURN_IF_ERROR(MakeDirectories(directory, kDirectoryMode));
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(KeyId id, NextId(directory, name));
  const KeyMetadata metadata{id, scheme.name(), absl::Now(), Sha256({pair.public_key}),
                             Sha3_256({pair.public_key})};
  RETURN_IF_ERROR(WriteFileAtomically(KeyPath(directory, id),
                                      EncodeKeyFile(metadata, pair.private_key, wrapping_key),
                                      kFileMode, IfExists::kFail));
  return id;
}

absl::Status CheckKeyExists(const std::string& directory, const KeyId& id) {
  ASSIGN_OR_RETURN(const NameState state, ReadState(directory, id.name));
  return CheckExists(directory, id, state);
}

absl::Status PromoteKey(const std::string& directory, const KeyId& id) {
  return ChangeState(directory, id, [&](NameState& state) {
    if (state.disabled.contains(id.version)) {
      return absl::FailedPreconditionError(
          absl::StrFormat("key %s is disabled; enable it before promoting it", id.ToString()));
    }
    state.primary = id.version;
    return ReadKeyMetadata(directory, id).status();
  });
}

absl::Status DisableKey(const std::string& directory, const KeyId& id) {
  return ChangeState(directory, id, [&](NameState& state) {
    state.disabled.insert(id.version);
    return absl::OkStatus();
  });
}

absl::Status EnableKey(const std::string& directory, const KeyId& id) {
  return ChangeState(directory, id, [&](NameState& state) {
    state.disabled.erase(id.version);
    return absl::OkStatus();
  });
}

absl::Status DestroyKey(const std::string& directory, const KeyId& id) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameState state, ReadState(directory, id.name));
  if (!state.destroyed.contains(id.version)) {
    RETURN_IF_ERROR(CheckExists(directory, id, state));
    state.disabled.erase(id.version);
    state.destroyed[id.version] = MakeTombstone(directory, id);
    RETURN_IF_ERROR(WriteState(directory, state));
  }
  return RemoveFile(KeyPath(directory, id));
}

}  // namespace pqbatch
