// Completes a command line. From the strongest source of a flag's value to the weakest: the command
// line, the environment, the command's table in the --config file, and the tables around that.
#pragma once

#include <absl/status/status.h>

#include <set>
#include <string>
#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

struct CommandLine {
  std::vector<const Command*> path;  // From the program to the command that is to run.
  std::set<std::string> given;       // The flags that it named. They are set already.
  std::string config;                // The value of --config.
};

// Such as PQBATCH_KEY_DIR.
std::string VariableName(const Command& program, const std::string& flag);

// Sets the other flags, and checks that those which are required have a value.
absl::Status ApplySettings(const CommandLine& line);

}  // namespace pqbatch::cli
