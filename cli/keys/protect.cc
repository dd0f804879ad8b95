#include <absl/strings/str_format.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "cli/io/input.h"
#include "cli/io/output.h"
#include "cli/io/wrapping_keys.h"
#include "cli/keys/commands.h"
#include "core/base/status.h"
#include "keystore/key_admin.h"

namespace pqbatch::cli {
namespace {

struct Options {
  WrappingKeyFlags old_keys;
  std::string new_key_file;
};

absl::Status Protect(const std::string& key_dir, const Options& options) {
  ASSIGN_OR_RETURN(const auto old_keys, options.old_keys.Read());
  ASSIGN_OR_RETURN(const auto new_keys, ReadWrappingKeys({options.new_key_file}));
  ASSIGN_OR_RETURN(const Protected result, ProtectKeys(key_dir, old_keys, new_keys.front()));
  if (result.changed + result.unchanged + result.failures.size() == 0) {
    return absl::NotFoundError(
        absl::StrFormat("there are no keys in %s; check --key_dir", key_dir));
  }
  for (const absl::Status& failure : result.failures) {
    absl::FPrintF(stderr, "pqbatch: %s\n", failure.message());
  }
  RETURN_IF_ERROR(Print(absl::StrFormat("%d encrypted, %d already under the new key, %d failed\n",
                                        result.changed, result.unchanged, result.failures.size())));
  if (result.failures.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the job is not finished, so keep every wrapping key; mend the faults above, and run this "
      "again");
}

}  // namespace

Command ProtectCommand(const std::shared_ptr<const std::string>& key_dir) {
  const auto options = std::make_shared<Options>();
  return {"protect",
          "Encrypt every key at rest under a new wrapping key.",
          {{"--new_wrapping_key_file", &options->new_key_file,
            "The 32 random bytes to encrypt the keys under.", true},
           options->old_keys.FileFlag(),
           options->old_keys.DirectoryFlag()},
          [key_dir, options] { return Protect(*key_dir, *options); }};
}

}  // namespace pqbatch::cli
