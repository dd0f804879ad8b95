// Finds string comparisons that could read a secret, on any CPU and whatever the heap's layout.
//
// With AVX-512, glibc's strcmp and strncmp read 32 bytes of the first string, past its end if it is
// shorter, and make a load's mask from them. Beside a string on the heap or the stack may lie a
// secret that is in use. So an operation on secrets may compare only strings in static storage.
#pragma once

#include <functional>

#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

// Runs `operation` in a replay, and observes each comparison that breaks the rule.
void WatchStrings(const std::function<void()>& operation);

// Breaks the rule in the step kPlantStep.
Scenario PlantedStringComparison();

}  // namespace pqbatch::checks
