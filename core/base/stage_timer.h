// Lets `pqbatch bench` see where an operation spends its time.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pqbatch {

// The time-stamp counter on x86-64; nanoseconds elsewhere.
uint64_t Cycles();

// Ends a stage, which began where the last one ended. Does nothing unless the calling thread has a
// StageTimer. `name` is a string literal.
void EndStage(const char* name);

// Sums the cycles of the stages that end on this thread while it lives.
class StageTimer {
 public:
  struct Stage {
    std::string_view name;
    uint64_t cycles;
  };

  StageTimer();
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer();

  // In the order in which they first ended.
  const std::vector<Stage>& stages() const { return stages_; }

 private:
  friend void EndStage(const char* name);

  std::vector<Stage> stages_;
  uint64_t stage_start_;
};

}  // namespace pqbatch
