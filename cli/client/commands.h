#pragma once

#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

std::vector<Command> ClientCommands();

}  // namespace pqbatch::cli
