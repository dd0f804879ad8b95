// Runs a scenario again with other secrets, and compares what a watcher sees.
//
// A first run records every value that passes Classify or Declassify. Each replay gets the same
// declassified values, and as its secrets the same ones, zeros, ones or random bytes. So all public
// data is equal, and whatever differs between replays depends on a secret. They are forks of one
// process, so even their addresses are equal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

// What a watcher saw at one place, and the fault that it is if replays differ in it.
struct Observation {
  Fault fault;
  uintptr_t place;  // An instruction, a depth in the stack, or a string's first bytes.
  uint64_t value;
};

// Lives in a replay's process.
class ReplayWatcher : public Watcher {
 public:
  void Step(const char* name, const std::function<void()>& operation) final;
  void ExpectSecret(ByteView bytes) final;

  // Allocates nothing.
  static void Observe(const Observation& observation);

 private:
  virtual void Run(const std::function<void()>& operation) { operation(); }
};

// Each replay calls `make_watcher` once.
std::vector<Finding> CompareReplays(const Scenario& scenario, Isa isa,
                                    ReplayWatcher& (*make_watcher)());

uint64_t Digest(ByteView bytes);

}  // namespace pqbatch::checks
