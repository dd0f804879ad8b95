// Times rival implementations on a machine whose speed drifts.
#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace pqbatch::bench {

struct Contender {
  std::function<void()> run;
  size_t items = 1;  // How many one call of `run` handles.
};

struct StageCost {
  std::string_view name;
  double cycles;
};

// Per item, in the unit of Cycles() in core/base/stage_timer.h.
struct Cost {
  double cycles = 0;
  std::vector<StageCost> stages;  // They sum to `cycles`; empty if the code marks none.
};

// Runs the contenders in turn on this thread, round after round, and returns the cost of each one's
// quickest call. Taking turns gives all the same conditions, and the quickest call is the one that
// was least disturbed. Stops after `time`, or after three rounds if those take longer.
// Time off the CPU is not counted, so a long call is not at a disadvantage on a busy machine; its
// stages are then scaled alike, and their shares are rough.
std::vector<Cost> BestOfTurns(const std::vector<Contender>& contenders, absl::Duration time);

}  // namespace pqbatch::bench
