// The commands that need no key directory, and work without a server.
#pragma once

#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

Command EncapsulateCommand();
Command EncryptCommand();
Command SchemesCommand();
Command VersionCommand();

inline std::vector<Command> OfflineCommands() {
  return {EncapsulateCommand(), EncryptCommand(), SchemesCommand(), VersionCommand()};
}

}  // namespace pqbatch::cli
