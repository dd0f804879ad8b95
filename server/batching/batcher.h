// The worker threads around a BatchQueue.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "server/batching/batch_queue.h"
#include "server/batching/job.h"
#include "util/mutex.h"

namespace pqbatch::batching {

// Thread-safe. The methods are BatchQueue's; Start and Cancel may call Job::Done before returning.
class Batcher {
 public:
  struct Options {
    size_t workers = 1;
    BatchQueue::Options queue;
    // While one quick batch follows another, a worker ends their jobs together after this long.
    // Answers that leave in a burst wake gRPC's threads, and the caller's, once and not each time.
    Duration gather_for = std::chrono::microseconds(500);
    // Called after each batch, with the time that it ran, before its jobs are done.
    std::function<void(const Batch&, Duration)> observer = nullptr;
  };

  explicit Batcher(Options options);
  // Runs every part that has started.
  ~Batcher();

  absl::Status Admit(Job& job, size_t bytes);
  absl::Status Enqueue(Job& job);
  void Start(Part& part);
  // All at once, so that no worker takes the first without those that could share its batch.
  void Start(std::span<Part* const> parts);
  void Cancel(Job& job);
  void Settle(Job& job, size_t bytes);

  // From now on, no batch waits to fill.
  void StopDelaying();

  Load load() const;
  size_t started_items() const;

 private:
  void Work();
  // Waits for a batch or for jobs that have ended. Returns false when there will be no more.
  bool Await(Batch& batch, std::vector<Job*>& done);
  // Runs a batch, and adds the jobs that it ends to `done`.
  void Run(const Batch& batch, std::vector<Job*>& done);
  static void Finish(std::vector<Job*>& done);

  const Options options_;
  mutable Mutex mutex_;
  CondVar wake_;
  BatchQueue queue_ GUARDED_BY(mutex_);
  bool stopping_ GUARDED_BY(mutex_) = false;
  std::vector<std::thread> workers_;
};

}  // namespace pqbatch::batching
