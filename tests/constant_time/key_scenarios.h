// Scenarios for the ways in which a private key is stored and read.
#pragma once

#include <vector>

#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

std::vector<Scenario> KeyScenarios();

}  // namespace pqbatch::checks
