// The worker threads around a BatchQueue.
#pragma once

#include <absl/status/status.h>

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/batching/batch_queue.h"
#include "server/batching/job.h"

namespace pqbatch::batching {

// Thread-safe. The methods are BatchQueue's; Start and Cancel may call Job::Done before returning.
class Batcher {
 public:
  struct Options {
    size_t workers = 1;
    Load capacity;
    Duration max_delay{};
    // Called on the worker after each batch, with the time that it ran, before its jobs are done.
    std::function<void(const Batch&, Duration)> observer = nullptr;
  };

  explicit Batcher(Options options);
  // Runs every part that has started.
  ~Batcher();

  absl::Status Admit(Job& job);
  void Start(Part& part);
  void Cancel(Job& job);
  void Release(const Job& job);

  // From now on, no batch waits to fill.
  void StopDelaying();

  Load load() const;

 private:
  void Work();
  static void Finish(std::vector<Job*>& done);

  const std::function<void(const Batch&, Duration)> observer_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  BatchQueue queue_;       // Guarded by mutex_.
  bool stopping_ = false;  // Guarded by mutex_.
  std::vector<std::thread> workers_;
};

}  // namespace pqbatch::batching
