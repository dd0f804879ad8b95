#pragma once

#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

inline std::vector<Command> ClientCommands() { return {}; }

}  // namespace pqbatch::cli
