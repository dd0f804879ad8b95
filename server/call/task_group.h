// A call's tasks that have one primitive and one key, and so go to one queue.
#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/secret.h"
#include "server/batching/job.h"
#include "server/call/backend.h"
#include "server/operations/operation.h"

namespace pqbatch {

// What a call lends to its groups, until it answers.
struct CallScope {
  Backend& backend;
  const Operation& operation;
  const Request& request;
  KeyAccess& keys;
};

struct TaskGroup {
  // `first` gives the primitive and the key, and is not added.
  TaskGroup(const CallScope& scope, const Task& first);

  bool Takes(const Task& task) const {
    return task.primitive == primitive && task.key == key && task.scheme == scheme;
  }
  void Add(Task& task) {
    tasks.push_back(&task);
    output_bytes += task.output_bytes + task.exported_bytes;
    // An answer is held twice: in its task, and in the reply.
    part.bytes += 2 * (task.output_bytes + task.exported_bytes + task.other_bytes);
    ++part.items;
  }

  // Once the part is queued: gets the key's material, now or on another thread, and then starts the
  // part, even if that failed.
  void FetchKey(batching::CallerId caller);

  // Once the job is cancelled: starts the part if it still waits for its key, which drops it.
  void StopWaiting();

  // For the primitives: has the operation finish tasks. Thread-safe for different tasks.
  void Finish(Tasks some, Result result) const {
    result.isa = scope.backend.isa;
    scope.operation.finish(scope.request, scope.keys, result, some);
  }
  // Lets the key go after the last task, so that a call on many keys cannot hold them all.
  void CountFinished(size_t count) {
    if ((finished += count) == part.items) stored.reset();
  }

  // Frees all but what StopWaiting and the batcher read.
  void Clear();

  const CallScope scope;
  const Primitive primitive;
  const Scheme* const scheme;  // Null for Primitive::kNone.
  const StoredKey* const key;  // Null unless it is a stored one.
  batching::Part part;
  PerItem<Task*> tasks;
  size_t output_bytes = 0;
  std::optional<Scratch<uint8_t>> outputs;

  // The key's material, or why there is none. Every task then has that error.
  KeyCache::Value stored;
  std::vector<FreshKey> fresh_keys;
  absl::Status failure;

  uint64_t ticket = 0;  // Of the cache or the pools, if it had to wait.
  std::atomic<size_t> finished = 0;
};

}  // namespace pqbatch
