#pragma once

#include <absl/status/status.h>

#include "loadtest/cost/lab.h"

namespace pqbatch::cost {

// The share of the server's CPU time for which it holds its locks, for each kind of call.
absl::Status Locks(const Lab& lab);

}  // namespace pqbatch::cost
