// Writing a command's results. A path of "-" is standard output.
#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>

#include "cli/command.h"
#include "core/base/bytes.h"

namespace pqbatch::cli {

enum class Secrecy { kPublic, kSecret };

// The flag --force, whose value the functions below take.
Flag ForceFlag(bool* force);

// Whether WriteOutput would refuse the path. Call it first where the work cannot be done twice.
absl::Status CheckOutput(const std::string& path, bool force);

// Writes raw bytes; a terminal gets hex instead, unless they are text. A file appears whole or not
// at all, with mode 0600 if it is secret. One that exists and is not empty is replaced only if
// `force` is set. Pipes and devices are written in place.
absl::Status WriteOutput(const std::string& path, ByteView contents, Secrecy secrecy, bool force);

// The same for contents that come in pieces. `fill` writes them to `fd`, which errors call `name`.
using Fill = std::function<absl::Status(int fd, const std::string& name)>;
absl::Status FillOutput(const std::string& path, const Fill& fill, Secrecy secrecy, bool force);

// Whether writing to one path would spoil what was written to the other.
bool SameOutput(const std::string& a, const std::string& b);

// Writes text to standard output.
absl::Status Print(const std::string& text);

}  // namespace pqbatch::cli
