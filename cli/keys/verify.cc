#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/io/output.h"
#include "cli/io/wrapping_keys.h"
#include "cli/keys/commands.h"
#include "core/base/status.h"
#include "core/simd/isa.h"
#include "keystore/key_directory.h"
#include "keystore/key_forms.h"
#include "keystore/versions.h"

namespace pqbatch::cli {
namespace {

// Both of a server's checks, and then a round trip from the public key that senders hold.
absl::Status CheckKey(const StoredKey& key) {
  RETURN_IF_ERROR(PrepareStoredKey(key, BestIsa()).status());
  ASSIGN_OR_RETURN(Bytes public_key, RebuildPublicKey(key, BestIsa()));
  const KeyPair pair{std::move(public_key), {key.private_key.begin(), key.private_key.end()}};
  const absl::Status status = key.scheme->CheckKeyPair(pair, BestIsa());
  if (status.ok()) return status;
  return absl::DataLossError(
      absl::StrFormat("key '%s' cannot be used: %s", key.id, status.message()));
}

absl::Status Missing(const std::string& name, const VersionRange& range) {
  const std::string files = range.first == range.last
                                ? absl::StrCat(KeyFileName({name, range.first}), " is")
                                : absl::StrCat(KeyFileName({name, range.first}), " to ",
                                               KeyFileName({name, range.last}), " are");
  return absl::NotFoundError(absl::StrFormat(
      "%s missing; restore from a backup, or accept the loss with `pqbatch keys reserve %s/%d`",
      files, name, range.last));
}

void Warn(const std::string& warning) { absl::FPrintF(stderr, "pqbatch: warning: %s\n", warning); }

// Prints each good key's line as it goes, and returns the faults.
absl::StatusOr<std::vector<absl::Status>> VerifyName(const std::string& name,
                                                     const NameFiles& files) {
  std::vector<absl::Status> faults;
  if (const absl::Status state = CheckStateIsCurrent(files); !state.ok()) {
    faults.push_back(state);
  } else {
    for (const VersionRange& range : UnaccountedVersions(files, LastVersion(files))) {
      faults.push_back(Missing(name, range));
    }
    if (files.state->generation == kNoStateFile) {
      Warn(
          absl::StrFormat("there is no %s, and keys in format 1 cannot tell if there was one; "
                          "version 1 is primary, and none is disabled",
                          StateFileName(name)));
    }
  }
  for (const auto& [version, entry] : files.keys) {
    if (entry.ok() && entry->key == nullptr) continue;  // The state could not be read.
    if (const absl::Status status = entry.ok() ? CheckKey(*entry->key) : entry.status();
        !status.ok()) {
      faults.push_back(status);
    } else {
      RETURN_IF_ERROR(Print(absl::StrCat(entry->key->id, " ok ", entry->fingerprint, "\n")));
    }
  }
  return faults;
}

absl::Status Verify(const std::string& key_dir, const WrappingKeyFlags& flags) {
  ASSIGN_OR_RETURN(const std::vector<WrappingKey> wrapping_keys, flags.Read());
  const auto load = [&](const KeyFile& file) { return MakeStoredKey(file, wrapping_keys); };
  ASSIGN_OR_RETURN(const DirectoryContents contents, ReadKeyDirectory(key_dir, load));
  for (const std::string& warning : contents.warnings) Warn(warning);
  if (contents.names.empty()) {
    return absl::NotFoundError(absl::StrCat("there are no keys in ", key_dir, "; check --key_dir"));
  }
  size_t count = 0;
  for (const auto& [name, files] : contents.names) {
    ASSIGN_OR_RETURN(const std::vector<absl::Status> faults, VerifyName(name, files));
    for (const absl::Status& fault : faults) {
      absl::FPrintF(stderr, "pqbatch: %s\n", fault.message());
    }
    count += faults.size();
  }
  if (count == 0) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat(key_dir, " has ", count, count == 1 ? " fault" : " faults", ", named above"));
}

}  // namespace

Command VerifyCommand(const std::shared_ptr<const std::string>& key_dir) {
  const auto flags = std::make_shared<WrappingKeyFlags>();
  return {"verify",
          "Open and check every key; exit 1 if a file is bad or missing.",
          {flags->FileFlag(), flags->DirectoryFlag()},
          [key_dir, flags] { return Verify(*key_dir, *flags); }};
}

}  // namespace pqbatch::cli
