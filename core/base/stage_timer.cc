#include "core/base/stage_timer.h"

#include <algorithm>
#include <chrono>

namespace pqbatch {
namespace {

thread_local StageTimer* current_timer = nullptr;

}  // namespace

uint64_t Cycles() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

StageTimer::StageTimer() {
  stages_.reserve(16);
  current_timer = this;
  stage_start_ = Cycles();
}

StageTimer::~StageTimer() { current_timer = nullptr; }

void EndStage(const char* name) {
  StageTimer* const timer = current_timer;
  if (timer == nullptr) return;
  const uint64_t elapsed = Cycles() - timer->stage_start_;
  auto& stages = timer->stages_;
  const auto stage = std::ranges::find(stages, std::string_view(name), &StageTimer::Stage::name);
  if (stage == stages.end()) {
    stages.push_back({name, elapsed});
  } else {
    stage->cycles += elapsed;
  }
  timer->stage_start_ = Cycles();
}

}  // namespace pqbatch
