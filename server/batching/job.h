// The units of work that the batcher schedules. It knows nothing of what they compute.
#pragma once

#include <absl/container/inlined_vector.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <span>

namespace pqbatch {
struct TaskGroup;  // A part's items. Only the functions that run batches look inside.
}

namespace pqbatch::batching {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

inline Time Now() { return std::chrono::steady_clock::now(); }

using CallerId = uint64_t;

enum class Outcome { kCompleted, kCancelled, kExpired };

class Job;
class Part;

// Consecutive items of one part.
struct Slice {
  Part* part;
  size_t begin;
  size_t count;
};

// Computes a batch. Other slices of the same parts may be running on other threads.
using RunBatch = std::function<void(std::span<const Slice> batch)>;

// There is a queue for each function and key. Items share a batch if they are of one queue, or of
// one family of queues, which have the same function and width.
struct QueueId {
  const RunBatch* run = nullptr;
  const void* key = nullptr;
  const void* family = nullptr;  // Null for none.

  friend auto operator<=>(const QueueId&, const QueueId&) = default;
};

// The items of one job that go to one queue.
class Part {
 public:
  TaskGroup* tasks = nullptr;
  QueueId queue;
  size_t width = 1;  // The most items in a batch. The same for all parts of a queue.
  size_t items = 0;  // At least one.
  size_t bytes = 0;  // The memory that the part holds, its reply included.
  // It takes about as long as waking a worker, so an idle batcher runs it where it is started.
  bool quick = false;

 private:
  friend class BatchQueue;

  Job* job_ = nullptr;
  bool started_ = false;
  Time start_time_;
  size_t taken_ = 0;
  std::list<Part*>::iterator place_;
};

// One call's work, which is queued whole or not at all.
class Job {
 public:
  virtual ~Job() = default;

  // Called once for a queued job, on any thread, when all parts have started and none runs.
  // `dropped_items` never ran.
  virtual void Done(Outcome outcome, size_t dropped_items) = 0;

  // These do not change once the job is queued.
  absl::InlinedVector<Part*, 1> parts;  // At least one, each for a queue of its own.
  CallerId caller = 0;
  Time deadline = Time::max();

 private:
  friend class Admission;
  friend class BatchQueue;
  friend class Batcher;

  size_t own_bytes_ = 0;  // What is charged for the job while its parts are not.
  bool parts_charged_ = false;
  Outcome outcome_ = Outcome::kCompleted;
  size_t waiting_ = 0;  // Items that are neither taken nor dropped.
  size_t running_ = 0;
  size_t dropped_ = 0;
};

}  // namespace pqbatch::batching
