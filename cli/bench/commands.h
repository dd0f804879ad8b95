#pragma once

#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

std::vector<Command> BenchCommands();

}  // namespace pqbatch::cli
