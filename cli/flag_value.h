// A flag's value as text, wherever it is written: the command line, the environment or a file.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "cli/command.h"

namespace pqbatch::cli {

// TEXT, N, SIZE or TIME; empty for a switch.
std::string FlagType(const Flag& flag);

// The value that the flag has now. Empty for a switch or a vector.
std::string FlagText(const Flag& flag);

bool IsRepeatable(const Flag& flag);

// Sets the value, or adds one to a vector. An error is of usage, and says what the flag takes.
absl::Status SetFlag(const Flag& flag, const std::string& text);

}  // namespace pqbatch::cli
