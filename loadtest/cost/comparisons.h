// Measurements of the server's code beside other code for the same job.
#pragma once

#include <absl/status/status.h>

#include "loadtest/cost/lab.h"

namespace pqbatch::cost {

// Each kind of call, beside the binary Lab::baseline.
absl::Status BesideBaseline(const Lab& lab);

// Our reader of requests, beside protobuf's generated one.
absl::Status BesideGeneratedCode(const Lab& lab);

}  // namespace pqbatch::cost
