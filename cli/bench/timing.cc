#include "cli/bench/timing.h"

#include <chrono>
#include <cstdint>
#include <ctime>
#include <limits>

#include "core/base/stage_timer.h"

namespace pqbatch::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMinRounds = 3;

// A quick call repeats for this long, so that it also runs with the caches to itself.
constexpr std::chrono::milliseconds kTurn{2};

// A call that was off the CPU for this long is charged only for the share that it was on it.
constexpr std::chrono::microseconds kLongWait{100};

std::chrono::nanoseconds ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void RunOnce(const Contender& contender, Cost& best) {
  const std::chrono::nanoseconds cpu_start = ThreadCpuTime();
  const Clock::time_point wall_start = Clock::now();
  const uint64_t start = Cycles();
  const StageTimer timer;
  contender.run();
  const uint64_t elapsed = Cycles() - start;
  const std::chrono::duration<double> wall = Clock::now() - wall_start;
  const std::chrono::duration<double> cpu = ThreadCpuTime() - cpu_start;
  const double scale =
      (wall - cpu > kLongWait ? cpu / wall : 1.0) / static_cast<double>(contender.items);
  const double cycles = static_cast<double>(elapsed) * scale;
  if (cycles >= best.cycles) return;

  best = {cycles, {}};
  double rest = cycles;
  for (const StageTimer::Stage& stage : timer.stages()) {
    best.stages.push_back({stage.name, static_cast<double>(stage.cycles) * scale});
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
