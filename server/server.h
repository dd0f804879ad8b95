#pragma once

#include <absl/status/status.h>

#include "server/options.h"

namespace pqbatch {

// Serves until SIGTERM or SIGINT, and reloads on SIGHUP. Call it while the process has one thread,
// with options that passed CheckOptions.
absl::Status RunServer(ServerOptions options);

}  // namespace pqbatch
