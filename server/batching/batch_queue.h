// The batching policy: which items run together, and when. It has no threads and reads no clock.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <list>
#include <map>
#include <set>
#include <vector>

#include "server/batching/admission.h"
#include "server/batching/job.h"
#include "server/batching/turns.h"

namespace pqbatch::batching {

struct Batch {
  std::vector<Slice> slices;
  std::vector<Duration> waits;  // How long each slice was queued.

  bool quick() const { return slices.size() == 1 && slices.front().part->quick; }
};

// A job goes through Admit, Enqueue, and Start for each part; Settle changes what it is charged
// once it is done. Callers take turns, then each caller's queues, by the time that their batches
// took. A method that ends jobs appends them to `done`, for Job::Done. Not thread-safe.
//
// A queue is shallow while it has less than a batch. The shallow queues of a family fill each
// other's batches, once they have a quarter of a batch together: fewer items would gain nothing,
// and are better spread over the workers. A deep queue's batches are its own, which is cheaper.
class BatchQueue {
 public:
  struct Options {
    Load capacity;
    // How long an item may wait for its batch to fill.
    Duration max_delay{};
    // How long after its last batch the queue counts as idle. A thread that runs a part takes no
    // calls meanwhile, so without this pause nothing would ever queue, and no batch would fill.
    Duration idle_after = std::chrono::microseconds(500);
    // A batch takes no more items once they hold this much, since long messages take long to open.
    size_t batch_bytes = 8 << 20;
  };

  explicit BatchQueue(Options options) : options_(options), admission_(options.capacity) {}

  // These charge the caller, or return RESOURCE_EXHAUSTED. The parts' bytes replace `bytes`.
  absl::Status Admit(Job& job, size_t bytes) { return admission_.Admit(job, bytes); }
  absl::Status Enqueue(Job& job);

  // Lets one part of a queued job run. Until then, as while its key is prepared, it only holds its
  // room. Returns false if NextDue cannot have come closer.
  bool Start(Part& part, Time now, std::vector<Job*>& done);

  // Drops a queued job's items that no worker has taken. A part that has not started is dropped
  // when it starts.
  void Cancel(Job& job, std::vector<Job*>& done);

  // Fills `batch` from the next queue in turn that is full or has waited for max_delay, and returns
  // whether there was one. Drops the expired jobs that it meets.
  bool Take(Time now, Batch& batch, std::vector<Job*>& done);
  void Complete(const Batch& batch, Time start, Time end, std::vector<Job*>& done);

  // Keeps only `bytes` charged, for a job that is done or was never queued. 0 is its last charge.
  void Settle(Job& job, size_t bytes) { admission_.Settle(job, bytes); }

  // Whether the thread that has just started `part` should take it, and not wake a worker.
  bool RunsInPlace(const Part& part, Time now) const;

  // When Take will next find a batch, if no job starts: perhaps in the past, or Time::max().
  Time NextDue() const;

  void StopDelaying() { options_.max_delay = Duration::zero(); }

  // The items that are queued and not yet taken, and the bytes that are charged.
  Load load() const { return admission_.total(); }
  // Those of the items that wait only for a worker.
  size_t started_items() const { return started_items_; }

 private:
  using Parts = std::list<Part*>;  // One caller's in one queue: oldest first, and never empty.
  struct Queue {
    size_t items = 0;
    std::set<CallerId> callers;
  };

  // What a batch can still take.
  struct Room {
    size_t items;
    size_t bytes;
  };

  // The items that may share a batch with the part's.
  size_t Companions(const Part& part) const;
  void SetItems(const Part& part, Queue& queue, size_t items);
  Time Due(const Parts& parts) const;
  void Fill(CallerId caller, QueueId id, Time now, Batch& batch, std::vector<Job*>& done);
  void Drain(CallerId caller, QueueId id, Time now, Room& room, Batch& batch,
             std::vector<Job*>& done);
  // Takes the part's next `count` items out of the queue, and the part too if they are its last.
  void Dequeue(Part& part, size_t count);
  void Drop(Job& job, Outcome outcome, std::vector<Job*>& done);
  static void EndIfIdle(Job& job, std::vector<Job*>& done);

  Options options_;
  Admission admission_;
  std::map<QueueId, Queue> queues_;
  std::map<const void*, size_t> shallow_items_;  // By family.
  Turns<CallerId, Turns<QueueId, Parts>> callers_;
  size_t started_items_ = 0;
  size_t running_batches_ = 0;
  Time idle_from_ = Time::min();
};

}  // namespace pqbatch::batching
