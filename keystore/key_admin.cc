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
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/constant_time.h"
#include "core/base/status.h"
#include "keystore/key_directory.h"
#include "keystore/state_file.h"
#include "keystore/versions.h"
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

absl::StatusOr<NameFiles> ReadCurrent(const std::string& directory, const std::string& name) {
  ASSIGN_OR_RETURN(NameFiles files, ReadNameFiles(directory, name));
  RETURN_IF_ERROR(CheckStateIsCurrent(files));
  return files;
}

absl::StatusOr<KeyId> NextId(const NameFiles& files) {
  const std::string& name = files.state->name;
  const uint32_t last = LastVersion(files);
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
  const std::string text = EncodeStateFile(state);
  if (text.size() > kMaxStateFileBytes || !ParseStateFile(text).ok()) {
    return absl::OutOfRangeError(absl::StrFormat(
        "the state of '%s' would pass the limits of a state file; move to another name, and "
        "remove this one's files",
        state.name));
  }
  return WriteFileAtomically(absl::StrCat(directory, "/", StateFileName(state.name)), AsBytes(text),
                             kFileMode, IfExists::kReplace);
}

// The clock puts a change after those that this copy of the directory has lost or never had.
uint64_t GenerationAfter(uint64_t generation) {
  const int64_t now = std::max<int64_t>(absl::ToUnixMicros(absl::Now()), kFirstGeneration);
  return std::max<uint64_t>(generation + 1, now);
}

// The state goes first and the old marks last, so that no crash leaves a mark ahead of the state,
// or the name without the mark that it had.
absl::Status Commit(const std::string& directory, const NameState& state) {
  RETURN_IF_ERROR(WriteState(directory, state));
  RETURN_IF_ERROR(WriteFileAtomically(
      absl::StrCat(directory, "/", MarkFileName({state.name, state.generation})), {}, kFileMode,
      IfExists::kReplace));
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ListDirectory(directory));
  for (const std::string& file : files) {
    const std::optional<Mark> mark = ParseMarkFileName(file);
    if (mark && mark->name == state.name && mark->generation < state.generation) {
      RETURN_IF_ERROR(RemoveFile(absl::StrCat(directory, "/", file)));
    }
  }
  return absl::OkStatus();
}

// The name's state under its next generation, for the holder of the lock to change and commit.
absl::StatusOr<NameState> NextState(const std::string& directory, const std::string& name) {
  ASSIGN_OR_RETURN(NameFiles files, ReadCurrent(directory, name));
  files.state->generation = GenerationAfter(files.state->generation);
  return std::move(files.state);
}

absl::Status ChangeState(const std::string& directory, const KeyId& id,
                         const std::function<absl::Status(NameState&)>& change) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameState state, NextState(directory, id.name));
  RETURN_IF_ERROR(CheckExists(directory, id, state));
  RETURN_IF_ERROR(change(state));
  return Commit(directory, state);
}

// What recovery can keep of a name's state.
absl::StatusOr<NameState> Salvage(const std::string& name, const NameFiles& files) {
  const absl::Status fault = CheckStateIsCurrent(files);
  if (fault.ok()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the state of '%s' needs no recovery; change it with `pqbatch keys promote`, `disable` and "
        "`enable`",
        name));
  }
  // A file from a later release, or one that we may not read, is not lost.
  return absl::IsDataLoss(fault) ? NameState{.name = name} : files.state;
}

Tombstone MakeTombstone(const std::string& directory, const KeyId& id) {
  const absl::StatusOr<KeyMetadata> metadata = ReadKeyMetadata(directory, id);
  if (!metadata.ok()) return {};
  return {metadata->scheme, Fingerprint(metadata->public_key_sha256), metadata->create_time};
}

// The file as it is to be under `new_key`, or nothing if it is so already.
absl::StatusOr<SecretBytes> EncryptAgain(const KeyFile& file, std::span<const WrappingKey> keys,
                                         const WrappingKey& new_key) {
  ASSIGN_OR_RETURN(const LockedBytes private_key, ExtractPrivateKey(file, keys));
  if (std::ranges::equal(file.wrapping_key_id, new_key.id())) return SecretBytes();
  SecretBytes bytes = EncodeKeyFile(file.metadata, private_key, &new_key);
  // It is about to replace what may be the only copy.
  ASSIGN_OR_RETURN(const KeyFile written, ParseKeyFile(bytes));
  ASSIGN_OR_RETURN(const LockedBytes read_back, ExtractPrivateKey(written, {&new_key, 1}));
  // Public: only faulty hardware makes them differ.
  if (Declassified(MaskIfBytesEqual(read_back, private_key))) return bytes;
  return absl::InternalError("its new encryption does not give the key back; test this machine");
}

// Returns whether the file had to change.
absl::StatusOr<bool> ProtectKey(const std::string& directory, const KeyId& id,
                                std::span<const WrappingKey> keys, const WrappingKey& new_key) {
  SecretBytes bytes;
  RETURN_IF_ERROR(WithKeyFile(directory, id, [&](const KeyFile& file) -> absl::Status {
    ASSIGN_OR_RETURN(bytes, EncryptAgain(file, keys, new_key));
    return absl::OkStatus();
  }));
  if (bytes.empty()) return false;
  const std::string path = KeyPath(directory, id);
  if (std::error_code error; std::filesystem::is_symlink(path, error)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "%s is a symbolic link, and its target would stay as it is; protect the directory that "
        "holds the file itself",
        path));
  }
  RETURN_IF_ERROR(WriteFileAtomically(path, bytes, kFileMode, IfExists::kInherit));
  return true;
}

}  // namespace

absl::StatusOr<KeyId> AddKey(const std::string& directory, const std::string& name,
                             const Scheme& scheme, const KeyPair& pair,
                             const WrappingKey* wrapping_key, Isa isa) {
  RETURN_IF_ERROR(CheckKeyName(name));
  RETURN_IF_ERROR(scheme.CheckKeyPair(pair, isa));
  RETURN_IF_ERROR(MakeDirectories(directory, kDirectoryMode));
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameFiles files, ReadCurrent(directory, name));
  ASSIGN_OR_RETURN(KeyId id, NextId(files));
  NameState& state = *files.state;
  if (state.generation < kFirstGeneration) {
    state.generation = kFirstGeneration;
    RETURN_IF_ERROR(WriteState(directory, state));
  }
  const KeyMetadata metadata{id,
                             scheme.name(),
                             absl::Now(),
                             Sha256({pair.public_key}),
                             Sha3_256({pair.public_key}),
                             state.generation};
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
    if (state.IsDisabled(id.version)) {
      return absl::FailedPreconditionError(
          absl::StrFormat("key %s is disabled; enable it before promoting it", id.ToString()));
    }
    state.primary = {state.generation, id.version};
    return ReadKeyMetadata(directory, id).status();
  });
}

absl::Status DisableKey(const std::string& directory, const KeyId& id) {
  return ChangeState(directory, id, [&](NameState& state) {
    state.disabled[id.version] = {state.generation, true};
    return absl::OkStatus();
  });
}

absl::Status EnableKey(const std::string& directory, const KeyId& id) {
  return ChangeState(directory, id, [&](NameState& state) {
    state.disabled[id.version] = {state.generation, false};
    return absl::OkStatus();
  });
}

absl::Status DestroyKey(const std::string& directory, const KeyId& id) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameState state, NextState(directory, id.name));
  if (!state.destroyed.contains(id.version)) {
    RETURN_IF_ERROR(CheckExists(directory, id, state));
    state.disabled.erase(id.version);
    state.destroyed[id.version] = MakeTombstone(directory, id);
  }
  RETURN_IF_ERROR(Commit(directory, state));
  return RemoveFile(KeyPath(directory, id));
}

absl::Status RecoverName(const std::string& directory, const KeyId& primary,
                         const std::set<uint32_t>& also_enabled) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(const NameFiles files, ReadNameFiles(directory, primary.name));
  ASSIGN_OR_RETURN(NameState state, Salvage(primary.name, files));
  state.generation = GenerationAfter(std::max(state.generation, files.needed_generation));
  state.primary = {state.generation, primary.version};
  for (const auto& [version, file] : files.keys) state.disabled[version] = {state.generation, true};
  std::set<uint32_t> enabled = also_enabled;
  enabled.insert(primary.version);
  for (const uint32_t version : enabled) {
    RETURN_IF_ERROR(CheckExists(directory, {primary.name, version}, state));
    state.disabled[version] = {state.generation, false};
  }
  RETURN_IF_ERROR(ReadKeyMetadata(directory, primary).status());
  return Commit(directory, state);
}

absl::Status ReserveVersions(const std::string& directory, const KeyId& last) {
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(NameFiles files, ReadCurrent(directory, last.name));
  NameState& state = *files.state;
  for (const VersionRange& range : UnaccountedVersions(files, last.version)) {
    state.reserved.insert(range);
  }
  state.generation = GenerationAfter(state.generation);
  return Commit(directory, state);
}

absl::StatusOr<Protected> ProtectKeys(const std::string& directory,
                                      std::vector<WrappingKey> wrapping_keys,
                                      const WrappingKey& new_key) {
  wrapping_keys.push_back(new_key);
  ASSIGN_OR_RETURN(const Descriptor lock, Lock(directory));
  ASSIGN_OR_RETURN(const std::vector<std::string> files, ListDirectory(directory));
  Protected result;
  for (const std::string& file : files) {
    const std::optional<KeyId> id = ParseKeyFileName(file);
    if (!id) continue;
    const absl::StatusOr<bool> changed = ProtectKey(directory, *id, wrapping_keys, new_key);
    if (changed.ok()) {
      ++(*changed ? result.changed : result.unchanged);
    } else {
      result.failures.push_back(changed.status());
    }
  }
  // A run that was killed may have left its last file in place, but not yet on disk.
  RETURN_IF_ERROR(SyncDirectory(directory));
  return result;
}

}  // namespace pqbatch
