#include "cli/bench/timing.h"

#include <chrono>
#include <cstdint>
#include <limits>

#include "core/base/stage_timer.h"

namespace pqbatch::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMinRounds = 3;

// A quick call repeats for this long, so that it also runs with the caches to itself.
constexpr std::chrono::milliseconds kTurn{2};

void RunOnce(const Contender& contender, Cost& best) {
  const uint64_t start = Cycles();
  const StageTimer timer;
  contender.run();
  const auto items = static_cast<double>(contender.items);
  const double cycles = static_cast<double>(Cycles() - start) / items;
  if (cycles >= best.cycles) return;

  best = {cycles, {}};
  double rest = cycles;
  for (const StageTimer::Stage& stage : timer.stages()) {
    best.stages.push_back({stage.name, static_cast<double>(stage.cycles) / items});
    rest -= best.stages.back().cycles;
  }
  if (!best.stages.empty()) best.stages.push_back({"other", rest});
}

}  // namespace

std::vector<Cost> BestOfTurns(const std::vector<Contender>& contenders, absl::Duration time) {
  std::vector<Cost> best(contenders.size(), {std::numeric_limits<double>::infinity(), {}});
  const Clock::time_point start = Clock::now();
  for (int round = 0; round < kMinRounds || absl::FromChrono(Clock::now() - start) < time;
       ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const Clock::time_point end_of_turn = Clock::now() + kTurn;
      do {
        RunOnce(contenders[i], best[i]);
      } while (Clock::now() < end_of_turn);
    }
  }
  return best;
}

}  // namespace pqbatch::bench
