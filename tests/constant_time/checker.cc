#include "tests/constant_time/checker.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <cstdio>

#include "core/simd/isa.h"
#include "tests/constant_time/scenarios.h"
#include "tests/support/require.h"

namespace pqbatch::checks {
namespace {

bool CatchesPlant(const Checker& checker, Fault fault, const Scenario& plant, Isa isa) {
  const bool caught = std::ranges::any_of(checker.check(plant, isa), [&](const Finding& finding) {
    return finding.fault == fault && finding.step == kPlantStep;
  });
  absl::PrintF("%s, %s, %s: %s\n", checker.name, ExactIsaName(isa), plant.name,
               caught ? "caught" : "MISSED");
  return caught;
}

bool IsClean(const Checker& checker, const Scenario& scenario, Isa isa) {
  constexpr size_t kMaxShown = 8;
  const absl::Time start = absl::Now();
  const std::vector<Finding> findings = checker.check(scenario, isa);
  absl::PrintF("%s, %s, %s: %s (%.1f s)\n", checker.name, ExactIsaName(isa), scenario.name,
               findings.empty() ? "clean" : "FAILED", absl::ToDoubleSeconds(absl::Now() - start));
  for (size_t i = 0; i < std::min(findings.size(), kMaxShown); ++i) {
    absl::PrintF("  %s: %s\n", findings[i].step, findings[i].text);
  }
  return findings.empty();
}

}  // namespace

int RunChecker(const Checker& checker, const std::vector<std::string>& arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::vector<Isa> isas;
  std::vector<Scenario> scenarios;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--isa" && i + 1 < arguments.size()) {
      isas.push_back(ValueOf(ParseIsa(arguments[++i])));
    } else if (arguments[i] == "--all") {
      scenarios = AllScenarios();
    } else {
      scenarios.push_back(ValueOf(FindScenario(arguments[i])));
    }
  }
  if (isas.empty()) isas = SupportedIsas();
  if (scenarios.empty()) scenarios = QuickScenarios();

  bool passed = true;
  for (const Isa isa : isas) {
    for (const Fault fault : checker.faults) {
      for (const Scenario& plant : PlantedScenarios(fault)) {
        passed &= CatchesPlant(checker, fault, plant, isa);
      }
    }
    for (const auto& [fault, plant] : checker.own_plants) {
      passed &= CatchesPlant(checker, fault, plant, isa);
    }
    for (const Scenario& scenario : scenarios) passed &= IsClean(checker, scenario, isa);
  }
  return passed ? 0 : 1;
}

}  // namespace pqbatch::checks
