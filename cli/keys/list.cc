#include <absl/strings/str_format.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "cli/client/remote.h"
#include "cli/io/json.h"
#include "cli/io/output.h"
#include "cli/io/table.h"
#include "cli/keys/commands.h"
#include "core/base/status.h"
#include "keystore/key_directory.h"

namespace pqbatch::cli {
namespace {

struct Options {
  ListFormat format;
  Connection connection;
};

absl::Status PrintKeys(const std::vector<KeyEntry>& keys, bool json) {
  std::vector<std::vector<std::string>> rows = {
      {"ID", "SCHEME", "STATE", "PRIMARY", "CREATED", "FINGERPRINT"}};
  std::vector<JsonObject> objects;
  for (const KeyEntry& key : keys) {
    const std::string id = key.id.ToString();
    const std::string state = KeyStateName(key.state);
    const std::string created =
        absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", key.create_time, absl::UTCTimeZone());
    rows.push_back(
        {id, key.scheme, state, key.primary ? "primary" : "-", created, key.fingerprint});
    objects.push_back({{"key_id", id},
                       {"scheme", key.scheme},
                       {"state", state},
                       {"primary", key.primary},
                       {"create_time", created},
                       {"fingerprint", key.fingerprint}});
  }
  return Print(json ? FormatJson(objects) : FormatTable(rows));
}

absl::Status ListStored(const std::string& key_dir, bool json) {
  ASSIGN_OR_RETURN(const DirectoryContents contents, ReadKeyDirectory(key_dir));
  KeySelection selection = KeyHistory().Update(contents.names);
  std::ranges::sort(selection.entries, {}, &KeyEntry::id);
  RETURN_IF_ERROR(PrintKeys(selection.entries, json));
  for (const std::string& warning : contents.warnings) {
    absl::FPrintF(stderr, "pqbatch: warning: %s\n", warning);
  }
  if (selection.problems.empty()) return absl::OkStatus();
  for (const auto& [file, problem] : selection.problems) {
    absl::FPrintF(stderr, "pqbatch: %s\n", problem.message());
  }
  return absl::DataLossError("the list leaves out the keys of the files named above");
}

absl::Status List(const Options& options, const std::string& key_dir) {
  ASSIGN_OR_RETURN(const bool json, options.format.IsJson());
  if (!options.connection.has_server()) return ListStored(key_dir, json);
  ASSIGN_OR_RETURN(const auto remote, Remote::Open(options.connection));
  ASSIGN_OR_RETURN(const std::vector<KeyEntry> keys, remote->ListKeys());
  return PrintKeys(keys, json);
}

}  // namespace

Command ListCommand(const std::shared_ptr<const std::string>& key_dir) {
  const auto options = std::make_shared<Options>();
  return {"list", "Show every version of every key.",
          JoinFlags({{options->format.AsFlag()}, options->connection.FlagsInsteadOf("--key_dir")}),
          [options, key_dir] { return List(*options, *key_dir); }};
}

}  // namespace pqbatch::cli
