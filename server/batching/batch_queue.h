// The batching policy: which items run together, and when. It has no threads and reads no clock.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <list>
#include <map>
#include <vector>

#include "server/batching/admission.h"
#include "server/batching/job.h"

namespace pqbatch::batching {

struct Batch {
  std::vector<Slice> slices;
  std::vector<Duration> waits;  // How long each slice was queued.
};

// A job goes through Admit, Start for each part, and Release once it is done. A method that ends
// jobs appends them to `done`, for the caller to call Job::Done. Not thread-safe.
class BatchQueue {
 public:
  BatchQueue(Load capacity, Duration max_delay) : admission_(capacity), max_delay_(max_delay) {}

  // Reserves room for the job, or returns RESOURCE_EXHAUSTED.
  absl::Status Admit(Job& job);

  // Lets one part of an admitted job run. Until then, as while its key is prepared, it only holds
  // its room. Returns false if NextDue cannot have come closer.
  bool Start(Part& part, Time now, std::vector<Job*>& done);

  // Drops the items that no worker has taken. It may come at any time; a part that has not started
  // is dropped when it starts.
  void Cancel(Job& job, std::vector<Job*>& done);

  // Fills `batch` from the next lane in turn that is full or has waited for max_delay, and returns
  // whether there was one. Drops the expired jobs that it meets.
  bool Take(Time now, Batch& batch, std::vector<Job*>& done);
  void Complete(const Batch& batch, std::vector<Job*>& done);

  // Gives back the bytes of a job that is done, once its reply has left.
  void Release(const Job& job);

  // When Take will next find a lane, if no job starts: perhaps in the past, or Time::max().
  Time NextDue() const;

  void set_max_delay(Duration delay) { max_delay_ = delay; }

  // The items that are admitted and not yet taken, and the bytes that are not yet released.
  Load load() const { return admission_.total(); }

 private:
  struct Lane {
    std::list<Part*> parts;  // Oldest first, and never empty.
    size_t items = 0;
    std::list<Lane*>::iterator turn;
  };

  Time Due(const Lane& lane) const;
  void Fill(Lane& lane, Time now, Batch& batch, std::vector<Job*>& done);
  // Takes the part's next `count` items out of the queue, and the part too if they are its last.
  void Dequeue(Part& part, size_t count);
  void Drop(Job& job, Outcome outcome, std::vector<Job*>& done);

  Admission admission_;
  Duration max_delay_;
  std::map<LaneId, Lane> lanes_;
  std::list<Lane*> turns_;
};

}  // namespace pqbatch::batching
