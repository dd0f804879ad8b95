#pragma once

#include "cli/command.h"

namespace pqbatch::cli {

// Runs the subcommand of `program` that the arguments name. Returns the exit status: 0 done,
// 1 failed, 2 wrong usage.
int ParseAndRun(const Command& program, int argc, char** argv);

}  // namespace pqbatch::cli
