// The file that --config names. It is TOML: a key is a flag's name, and a table is a command's.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

struct ConfigEntry {
  const Command* table;  // The program itself, for a key outside every table.
  std::string flag;      // Such as "--key_dir".
  std::vector<std::string> values;
  std::string origin;  // The file and the line.
};

// Fails unless each table is a command, and each key a flag that can be given with that command.
absl::StatusOr<std::vector<ConfigEntry>> ReadConfig(const std::string& path,
                                                    const Command& program);

}  // namespace pqbatch::cli
