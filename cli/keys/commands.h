// The commands that work on a key directory.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

Command KeygenCommand();
Command ImportCommand();
Command ExportCommand();
Command KeysCommand();
Command ListCommand(const std::string* key_dir);

inline std::vector<Command> KeyCommands() {
  return {KeygenCommand(), ImportCommand(), ExportCommand(), KeysCommand()};
}

}  // namespace pqbatch::cli
