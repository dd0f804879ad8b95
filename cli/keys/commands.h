// The commands that work on a key directory.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

Command KeygenCommand();
Command ImportCommand();
Command ExportCommand();
Command KeysCommand();

// Subcommands of `keys`, whose flag fills in `key_dir`.
Command ListCommand(const std::shared_ptr<const std::string>& key_dir);
Command ProtectCommand(const std::shared_ptr<const std::string>& key_dir);
Command VerifyCommand(const std::shared_ptr<const std::string>& key_dir);

inline std::vector<Command> KeyCommands() {
  return {KeygenCommand(), ImportCommand(), ExportCommand(), KeysCommand()};
}

}  // namespace pqbatch::cli
