#include "keystore/key_directory.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <utility>

#include "core/base/status.h"
#include "core/schemes/registry.h"
#include "util/change_detector.h"
#include "util/files.h"
#include "util/log.h"

namespace pqbatch {
namespace {

constexpr std::string_view kKeySuffix = ".key";
constexpr std::string_view kStateSuffix = ".state";

absl::Status InFile(const std::string& path, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("cannot use ", path, ": ", status.message())};
}

absl::Status WrongName(const std::string& holds, const std::string& file_name) {
  return absl::DataLossError(
      absl::StrFormat("it belongs to '%s'; its name must be %s", holds, file_name));
}

// Calls `use` while the file's bytes are in memory.
absl::Status WithKeyFile(const std::string& directory, const KeyId& id,
                         const std::function<absl::Status(const KeyFile&)>& use) {
  const std::string path = absl::StrCat(directory, "/", KeyFileName(id));
  ASSIGN_OR_RETURN(const SecretBytes bytes, ReadFile(path, kMaxKeyFileBytes));
  const absl::StatusOr<KeyFile> file = ParseKeyFile(bytes);
  if (!file.ok()) return InFile(path, file.status());
  const KeyId& held = file->metadata.id;
  return InFile(path, held == id ? use(*file) : WrongName(held.ToString(), KeyFileName(held)));
}

std::optional<std::string> ParseStateFileName(std::string_view file_name) {
  if (!file_name.ends_with(kStateSuffix)) return std::nullopt;
  file_name.remove_suffix(kStateSuffix.size());
  return IsKeyName(file_name) ? std::optional<std::string>(file_name) : std::nullopt;
}

// Whether other users can reach the file, through its directory, and read it.
bool OpenToAll(const std::string& directory, const KeyId& id) {
  struct stat facts{};
  return stat(directory.c_str(), &facts) == 0 && (facts.st_mode & S_IXOTH) != 0 &&
         stat(absl::StrCat(directory, "/", KeyFileName(id)).c_str(), &facts) == 0 &&
         (facts.st_mode & S_IROTH) != 0;
}

// Kubernetes swaps the link ..data at once, but makes and removes the links beside it one by one.
std::string CurrentView(const std::string& directory) {
  std::error_code error;
  const std::filesystem::path root(directory);
  const std::filesystem::path target = std::filesystem::read_symlink(root / "..data", error);
  return error ? root : root / target;
}

// One pass over a directory.
class Scan {
 public:
  Scan(std::string directory, const KeyLoader& load)
      : directory_(std::move(directory)), load_(load) {}

  absl::StatusOr<DirectoryContents> Run() && {
    ASSIGN_OR_RETURN(const std::vector<std::string> files, ListDirectory(directory_));
    std::map<std::string, std::vector<uint32_t>> versions;
    for (const std::string& file : files) {
      if (const std::optional<KeyId> id = ParseKeyFileName(file)) {
        versions[id->name].push_back(id->version);
      } else if (const std::optional<std::string> name = ParseStateFileName(file)) {
        versions.try_emplace(*name);
      } else if (file.ends_with(kKeySuffix) || file.ends_with(kStateSuffix)) {
        Warn(absl::StrFormat("ignoring %s: the files of keys are NAME.VERSION.key and NAME.state",
                             Quoted(file)));
      }
    }
    for (const auto& [name, of_name] : versions) ReadName(name, of_name);
    if (open_to_all_) {
      Warn(
          "every user can read private keys in the key directory; give the files mode 0600, or "
          "the Kubernetes volume a defaultMode of 0440");
    }
    return std::move(contents_);
  }

 private:
  void ReadName(const std::string& name, const std::vector<uint32_t>& versions) {
    const absl::StatusOr<NameState> state = ReadState(directory_, name);
    if (!state.ok()) {
      contents_.problems[StateFileName(name)] = state.status();
      return;
    }
    for (const auto& [version, tombstone] : state->destroyed) {
      contents_.entries.push_back({{name, version},
                                   tombstone.scheme,
                                   tombstone.fingerprint,
                                   tombstone.create_time,
                                   KeyState::kDestroyed,
                                   version == state->primary,
                                   nullptr});
    }
    for (const uint32_t version : versions) ReadVersion({name, version}, *state);
  }

  void ReadVersion(const KeyId& id, const NameState& state) {
    if (state.destroyed.contains(id.version)) {
      Warn(absl::StrFormat("key %s is destroyed, but %s remains; run `pqbatch keys destroy` again",
                           id.ToString(), KeyFileName(id)));
      return;
    }
    const absl::Status status = WithKeyFile(directory_, id, [&](const KeyFile& file) {
      const absl::StatusOr<StoredKeyPtr> key = load_ ? load_(file) : StoredKeyPtr();
      RETURN_IF_ERROR(key.status());
      open_to_all_ = open_to_all_ || (!file.encrypted && OpenToAll(directory_, id));
      contents_.entries.push_back(
          {id, file.metadata.scheme, Fingerprint(file.metadata.public_key_sha256),
           file.metadata.create_time,
           state.disabled.contains(id.version) ? KeyState::kDisabled : KeyState::kEnabled,
           id.version == state.primary, *key});
      return absl::OkStatus();
    });
    if (!status.ok()) contents_.problems[KeyFileName(id)] = status;
  }

  void Warn(std::string warning) { contents_.warnings.push_back(std::move(warning)); }

  const std::string directory_;
  const KeyLoader& load_;
  DirectoryContents contents_;
  bool open_to_all_ = false;
};

}  // namespace

std::string KeyFileName(const KeyId& id) {
  return absl::StrCat(id.name, ".", id.version, std::string(kKeySuffix));
}

std::string StateFileName(const std::string& name) { return name + std::string(kStateSuffix); }

std::optional<KeyId> ParseKeyFileName(std::string_view file_name) {
  if (!file_name.ends_with(kKeySuffix)) return std::nullopt;
  file_name.remove_suffix(kKeySuffix.size());
  const size_t dot = file_name.find('.');
  if (dot == std::string_view::npos || !IsKeyName(file_name.substr(0, dot))) return std::nullopt;
  const std::optional<uint32_t> version = ParseKeyVersion(file_name.substr(dot + 1));
  if (!version) return std::nullopt;
  return KeyId{std::string(file_name.substr(0, dot)), *version};
}

absl::StatusOr<NameState> ReadState(const std::string& directory, const std::string& name) {
  const std::string path = absl::StrCat(directory, "/", StateFileName(name));
  // A dangling link is a state that cannot be read, not the lack of one.
  struct stat facts{};
  if (lstat(path.c_str(), &facts) != 0 && errno == ENOENT) return NameState{.name = name};
  ASSIGN_OR_RETURN(const SecretBytes bytes, ReadFile(path, kMaxStateFileBytes));
  absl::StatusOr<NameState> state = ParseStateFile(AsText(bytes));
  if (!state.ok()) return InFile(path, state.status());
  if (state->name != name) return InFile(path, WrongName(state->name, StateFileName(state->name)));
  return state;
}

absl::StatusOr<KeyMetadata> ReadKeyMetadata(const std::string& directory, const KeyId& id) {
  KeyMetadata metadata{};
  RETURN_IF_ERROR(WithKeyFile(directory, id, [&](const KeyFile& file) {
    metadata = file.metadata;
    return absl::OkStatus();
  }));
  return metadata;
}

absl::StatusOr<StoredKeyPtr> ReadStoredKey(const std::string& directory, const KeyId& id,
                                           std::span<const WrappingKey> wrapping_keys) {
  absl::StatusOr<StoredKeyPtr> key;
  RETURN_IF_ERROR(WithKeyFile(directory, id, [&](const KeyFile& file) {
    key = MakeStoredKey(file, wrapping_keys);
    return key.status();
  }));
  return key;
}

absl::StatusOr<StoredKeyPtr> MakeStoredKey(const KeyFile& file,
                                           std::span<const WrappingKey> wrapping_keys) {
  const KeyMetadata& metadata = file.metadata;
  const absl::StatusOr<const Scheme*> scheme = FindScheme(metadata.scheme);
  if (!scheme.ok()) {
    return absl::UnimplementedError(absl::StrFormat(
        "this release does not have its scheme, %s; upgrade pqbatch", Quoted(metadata.scheme)));
  }
  ASSIGN_OR_RETURN(LockedBytes private_key, ExtractPrivateKey(file, wrapping_keys));
  if (!(*scheme)->IsPrivateKeySize(private_key.size())) {
    return absl::DataLossError("it is damaged (the key's size is wrong); restore it from a backup");
  }
  return std::make_shared<const StoredKey>(StoredKey{
      metadata.id.ToString(), metadata.id.name, *scheme, Fingerprint(metadata.public_key_sha256),
      metadata.public_key_sha3, std::move(private_key)});
}

absl::StatusOr<DirectoryContents> ReadKeyDirectory(const std::string& directory,
                                                   const KeyLoader& load) {
  // A directory that never rests is read as it is: each file is still whole.
  constexpr int kAttempts = 3;
  ChangeDetector detector({directory});
  for (int attempt = 1;; ++attempt) {
    absl::StatusOr<DirectoryContents> contents = Scan(CurrentView(directory), load).Run();
    if (!detector.Changed() || attempt == kAttempts) return contents;
  }
}

}  // namespace pqbatch
