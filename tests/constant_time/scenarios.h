// The operations that handle secrets, as scenarios. They run from the root of the source tree.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

// What each scheme's row asks to have watched routinely, HPKE, signing, and the key formats.
std::vector<Scenario> QuickScenarios();

// The same, with what each row asks to have watched thoroughly.
std::vector<Scenario> AllScenarios();

// One of the above by its name, or every operation for the scheme of that name.
absl::StatusOr<Scenario> FindScenario(const std::string& name);

// Each decapsulates, and then commits the fault with the shared secret in the step kPlantStep.
inline constexpr char kPlantStep[] = "plant";
std::vector<Scenario> PlantedScenarios(Fault fault);

}  // namespace pqbatch::checks
