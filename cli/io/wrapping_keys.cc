#include "cli/io/wrapping_keys.h"

#include <absl/strings/str_cat.h>

#include <filesystem>
#include <utility>

#include "cli/io/input.h"
#include "cli/io/user_files.h"
#include "core/base/status.h"
#include "util/files.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kMaxFileBytes = 4096;

absl::Status AddWrappingKey(const std::string& path, std::vector<WrappingKey>& keys) {
  ASSIGN_OR_RETURN(const SecretBytes file, ReadFile(path, kMaxFileBytes));
  absl::StatusOr<WrappingKey> key = ParseWrappingKey(file);
  if (!key.ok()) {
    return {key.status().code(), absl::StrCat("cannot use ", path, ": ", key.status().message())};
  }
  keys.push_back(*std::move(key));
  return absl::OkStatus();
}

}  // namespace

Flag WrappingKeyFlags::FileFlag() {
  return {"--wrapping_key_file", &files,
          "A key under which private keys are encrypted at rest. Repeatable."};
}

Flag WrappingKeyFlags::DirectoryFlag() {
  return {"--wrapping_key_dir", &directory, "A directory of wrapping keys, one in each file."};
}

absl::StatusOr<std::vector<WrappingKey>> WrappingKeyFlags::Read() const {
  ASSIGN_OR_RETURN(std::vector<WrappingKey> keys, ReadWrappingKeys(files));
  if (!directory.empty()) RETURN_IF_ERROR(AddWrappingKeysOf(directory, keys));
  return keys;
}

absl::Status AddWrappingKeysOf(const std::string& directory, std::vector<WrappingKey>& keys) {
  const std::string view = CurrentView(directory);
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListDirectory(view));
  absl::Status status;
  for (const std::string& name : names) {
    const std::filesystem::path path = std::filesystem::path(view) / name;
    std::error_code error;
    if (name.starts_with('.') || std::filesystem::is_directory(path, error)) continue;
    status.Update(AddWrappingKey(path, keys));
  }
  return status;
}

}  // namespace pqbatch::cli
