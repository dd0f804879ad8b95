#include "server/batching/batch_queue.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"

namespace pqbatch::batching {

absl::Status BatchQueue::Enqueue(Job& job) {
  RETURN_IF_ERROR(admission_.ChargeParts(job));
  for (Part* part : job.parts) {
    part->job_ = &job;
    job.waiting_ += part->items;
  }
  return absl::OkStatus();
}

bool BatchQueue::Start(Part& part, Time now, std::vector<Job*>& done) {
  Job& job = *part.job_;
  part.started_ = true;
  if (job.outcome_ != Outcome::kCompleted) {
    part.taken_ = part.items;
    admission_.RefundItems(job.caller, part.queue, part.items);
    job.dropped_ += part.items;
    job.waiting_ -= part.items;
    EndIfIdle(job, done);
    return false;
  }
  Queue& queue = queues_[part.queue];
  const bool is_new = queue.items == 0;
  const bool fills_batch = queue.items < part.width && queue.items + part.items >= part.width;
  queue.items += part.items;
  queue.callers.insert(job.caller);
  started_items_ += part.items;
  Parts& parts = callers_[job.caller][part.queue];
  part.place_ = parts.insert(parts.end(), &part);
  part.start_time_ = now;
  return is_new || fills_batch;
}

void BatchQueue::Cancel(Job& job, std::vector<Job*>& done) {
  if (job.waiting_ > 0) Drop(job, Outcome::kCancelled, done);
}

bool BatchQueue::Take(Time now, Batch& batch, std::vector<Job*>& done) {
  batch.slices.clear();
  batch.waits.clear();
  while (batch.slices.empty()) {
    const QueueId* queue = nullptr;
    const CallerId* const caller = callers_.Next([&](CallerId /*caller*/, auto& queues) {
      queue = queues.Next([&](QueueId id, const Parts& parts) { return Due(id, parts) <= now; });
      return queue != nullptr;
    });
    if (caller == nullptr) return false;
    Fill(*caller, *queue, now, batch, done);
  }
  ++running_batches_;
  return true;
}

void BatchQueue::Complete(const Batch& batch, Time start, Time end, std::vector<Job*>& done) {
  --running_batches_;
  idle_from_ = end + options_.idle_after;
  Duration::rep items = 0;
  for (const Slice& slice : batch.slices) items += slice.count;
  Duration::rep unpaid = 0;
  for (auto slice = batch.slices.begin(); slice != batch.slices.end(); ++slice) {
    Job& job = *slice->part->job_;
    job.running_ -= slice->count;
    EndIfIdle(job, done);
    // A caller's slices are consecutive, and it pays once for their share of the batch.
    unpaid += slice->count;
    if (slice + 1 != batch.slices.end() && slice[1].part->job_->caller == job.caller) continue;
    const Duration cost = (end - start) * std::exchange(unpaid, 0) / items;
    if (auto* queues = callers_.Charge(job.caller, cost)) queues->Charge(slice->part->queue, cost);
  }
}

bool BatchQueue::RunsInPlace(const Part& part, Time now) const {
  return part.quick && started_items_ == part.items && part.taken_ == 0 && running_batches_ == 0 &&
         now >= idle_from_;
}

Time BatchQueue::NextDue() const {
  if (options_.max_delay == Duration::zero() && !callers_.empty()) return Time::min();
  Time next = Time::max();
  callers_.ForEach([&](CallerId /*caller*/, const auto& queues) {
    queues.ForEach([&](QueueId id, const Parts& parts) { next = std::min(next, Due(id, parts)); });
  });
  return next;
}

Time BatchQueue::Due(QueueId queue, const Parts& parts) const {
  const Part& oldest = *parts.front();
  if (options_.max_delay == Duration::zero() || queues_.at(queue).items >= oldest.width) {
    return Time::min();
  }
  return oldest.start_time_ + options_.max_delay;
}

void BatchQueue::Fill(CallerId caller, QueueId id, Time now, Batch& batch,
                      std::vector<Job*>& done) {
  size_t room = callers_[caller][id].front()->width;
  for (size_t bytes = 0; room > 0 && bytes < options_.batch_bytes;) {
    const auto queue = queues_.find(id);
    if (queue == queues_.end()) return;
    // Other callers' items take the room that the turn's owner leaves.
    if (!queue->second.callers.contains(caller)) caller = *queue->second.callers.begin();
    Part& part = *callers_[caller][id].front();
    Job& job = *part.job_;
    if (job.deadline <= now) {
      Drop(job, Outcome::kExpired, done);
      continue;
    }
    const size_t item_bytes = std::max<size_t>(1, part.bytes / part.items);
    const size_t affordable = std::max<size_t>(1, (options_.batch_bytes - bytes) / item_bytes);
    const size_t count = std::min({room, affordable, part.items - part.taken_});
    batch.slices.push_back({&part, part.taken_, count});
    batch.waits.push_back(now - part.start_time_);
    job.running_ += count;
    room -= count;
    bytes += count * item_bytes;
    Dequeue(part, count);
  }
}

void BatchQueue::Dequeue(Part& part, size_t count) {
  const CallerId caller = part.job_->caller;
  const auto queue = queues_.find(part.queue);
  admission_.RefundItems(caller, part.queue, count);
  part.job_->waiting_ -= count;
  part.taken_ += count;
  queue->second.items -= count;
  started_items_ -= count;
  if (part.taken_ < part.items) return;

  auto& queues = callers_[caller];
  Parts& parts = queues[part.queue];
  parts.erase(part.place_);
  if (!parts.empty()) return;
  queues.Erase(part.queue);
  if (queues.empty()) callers_.Erase(caller);
  queue->second.callers.erase(caller);
  if (queue->second.items == 0) queues_.erase(queue);
}

void BatchQueue::Drop(Job& job, Outcome outcome, std::vector<Job*>& done) {
  job.outcome_ = outcome;
  for (Part* part : job.parts) {
    const size_t left = part->items - part->taken_;
    if (!part->started_ || left == 0) continue;
    job.dropped_ += left;
    Dequeue(*part, left);
  }
  EndIfIdle(job, done);
}

void BatchQueue::EndIfIdle(Job& job, std::vector<Job*>& done) {
  if (job.running_ == 0 && job.waiting_ == 0) done.push_back(&job);
}

}  // namespace pqbatch::batching
