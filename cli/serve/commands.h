#pragma once

#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

std::vector<Command> ServeCommands();

}  // namespace pqbatch::cli
