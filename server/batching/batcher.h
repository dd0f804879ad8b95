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
    // How long after its last batch the batcher counts as idle. A thread that runs a part takes no
    // calls meanwhile, so without this pause nothing would ever queue, and no batch would fill.
    Duration idle_after = std::chrono::microseconds(500);
    // While one brief batch follows another, a worker ends their jobs together after this long.
    // Answers that leave in a burst wake gRPC's threads, and the caller's, once and not each time.
    Duration gather_for = std::chrono::microseconds(500);
    // Called after each batch, with the time that it ran, before its jobs are done.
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
  // Runs a batch that is counted in running_batches_, and adds the jobs that it ends to `done`.
  void Run(const Batch& batch, std::vector<Job*>& done);
  static void Finish(std::vector<Job*>& done);

  const std::function<void(const Batch&, Duration)> observer_;
  const Duration idle_after_;
  const Duration gather_for_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  BatchQueue queue_;              // Guarded by mutex_.
  size_t running_batches_ = 0;    // Guarded by mutex_.
  Time idle_from_ = Time::min();  // Guarded by mutex_.
  bool stopping_ = false;         // Guarded by mutex_.
  std::vector<std::thread> workers_;
};

}  // namespace pqbatch::batching
