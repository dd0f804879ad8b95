// The units of work that the batcher schedules. It knows nothing of what they compute.
#pragma once

#include <absl/container/inlined_vector.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <span>

namespace pqbatch::batching {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

inline Time Now() { return std::chrono::steady_clock::now(); }

// Items with the same lane share a queue, and may share a batch.
struct LaneId {
  const void* key = nullptr;
  int kind = 0;

  friend auto operator<=>(const LaneId&, const LaneId&) = default;
};

enum class Outcome { kCompleted, kCancelled, kExpired };

class Job;
class Part;

// Consecutive items of one part.
struct Slice {
  Part* part;
  size_t begin;
  size_t count;
};

// The items of one job that go to one lane.
class Part {
 public:
  virtual ~Part() = default;

  // Computes a batch. `batch` starts with a slice of this part, and all of it is from this lane.
  // Other slices of the same parts may be running on other threads.
  virtual void Run(std::span<const Slice> batch) = 0;

  LaneId lane;
  size_t width = 1;  // The most items in a batch. The same for all parts of a lane.
  size_t items = 0;  // At least one.
  size_t bytes = 0;  // The memory that the part holds, its reply included.
  // It takes about as long as waking a worker, so an idle batcher runs it where it is started.
  bool brief = false;

 private:
  friend class BatchQueue;

  Job* job_ = nullptr;
  bool started_ = false;
  Time start_time_;
  size_t taken_ = 0;
  std::list<Part*>::iterator place_;
};

// One call's work, which is admitted whole or not at all.
class Job {
 public:
  virtual ~Job() = default;

  // Called once for an admitted job, on any thread, when all parts have started and none runs.
  // `dropped_items` never ran.
  virtual void Done(Outcome outcome, size_t dropped_items) = 0;

  // These do not change once the job is admitted.
  absl::InlinedVector<Part*, 1> parts;  // At least one, each in a lane of its own.
  uint64_t caller = 0;
  Time deadline = Time::max();

 private:
  friend class BatchQueue;
  friend class Batcher;

  Outcome outcome_ = Outcome::kCompleted;
  bool admitted_ = false;
  size_t waiting_ = 0;  // Items that are neither taken nor dropped.
  size_t running_ = 0;
  size_t dropped_ = 0;
};

}  // namespace pqbatch::batching
