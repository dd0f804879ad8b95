// The commands that describe the others, from their table. `program` outlives them.
#pragma once

#include "cli/command.h"

namespace pqbatch::cli {

Command ManualCommand(const Command& program);
Command CompletionCommand(const Command& program);

}  // namespace pqbatch::cli
