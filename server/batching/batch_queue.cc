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
  const bool was_full = Companions(part) >= part.width;
  SetItems(part, queue, queue.items + part.items);
  queue.callers.insert(job.caller);
  started_items_ += part.items;
  Parts& parts = callers_[job.caller][part.queue];
  part.place_ = parts.insert(parts.end(), &part);
  part.start_time_ = now;
  return is_new || (!was_full && Companions(part) >= part.width);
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
      queue = queues.Next([&](QueueId /*id*/, const Parts& parts) { return Due(parts) <= now; });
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
  const auto cost = [&](Duration::rep count) { return (end - start) * count / items; };
  // Each caller pays once for its share of the batch, and so does each of its queues.
  struct Share {
    Duration::rep items = 0;
    std::map<QueueId, Duration::rep> by_queue;
  };
  std::map<CallerId, Share> shares;
  for (const Slice& slice : batch.slices) {
    Job& job = *slice.part->job_;
    job.running_ -= slice.count;
    EndIfIdle(job, done);
    Share& share = shares[job.caller];
    share.items += slice.count;
    share.by_queue[slice.part->queue] += slice.count;
  }
  for (const auto& [caller, share] : shares) {
    auto* const queues = callers_.Charge(caller, cost(share.items));
    if (queues == nullptr) continue;
    for (const auto& [id, count] : share.by_queue) queues->Charge(id, cost(count));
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
    return queues.ForEach([&](QueueId /*id*/, const Parts& parts) {
      next = std::min(next, Due(parts));
      return next != Time::min();
    });
  });
  return next;
}

size_t BatchQueue::Companions(const Part& part) const {
  const size_t own = queues_.at(part.queue).items;
  const auto family = shallow_items_.find(part.queue.family);
  return own >= part.width || family == shallow_items_.end() ? own : family->second;
}

void BatchQueue::SetItems(const Part& part, Queue& queue, size_t items) {
  const size_t before = std::exchange(queue.items, items);
  if (part.queue.family == nullptr) return;
  size_t& shallow = shallow_items_[part.queue.family];
  if (before < part.width) shallow -= before;
  if (items < part.width) shallow += items;
}

Time BatchQueue::Due(const Parts& parts) const {
  const Part& oldest = *parts.front();
  if (options_.max_delay == Duration::zero() || Companions(oldest) >= oldest.width) {
    return Time::min();
  }
  return oldest.start_time_ + options_.max_delay;
}

// The turn's owner has the first claim on the room: for its queue, then for its other queues of the
// family. Then come those of the other callers, in turn.
void BatchQueue::Fill(CallerId caller, QueueId id, Time now, Batch& batch,
                      std::vector<Job*>& done) {
  const Part& first = *callers_[caller][id].front();
  const size_t width = first.width;
  const bool with_family = id.family != nullptr && 4 * Companions(first) >= width;
  Room room{width, options_.batch_bytes};
  Drain(caller, id, now, room, batch, done);
  if (!with_family || room.items == 0) return;

  std::vector<std::pair<CallerId, QueueId>> others;  // Each has an item at least.
  const size_t wanted = std::min(room.items, shallow_items_[id.family]);
  for (const bool owner : {true, false}) {
    callers_.ForEach([&](CallerId other, const auto& queues) {
      return (other == caller) != owner ||
             queues.ForEach([&](QueueId queue, const Parts& /*parts*/) {
               if (others.size() == wanted) return false;
               if (queue.family == id.family && queues_.at(queue).items < width) {
                 others.emplace_back(other, queue);
               }
               return true;
             });
    });
  }
  for (const auto& [other, queue] : others) Drain(other, queue, now, room, batch, done);
}

void BatchQueue::Drain(CallerId caller, QueueId id, Time now, Room& room, Batch& batch,
                       std::vector<Job*>& done) {
  while (room.items > 0 && room.bytes > 0) {
    const auto queue = queues_.find(id);
    if (queue == queues_.end()) return;
    // Other callers' items take the room that this one leaves.
    if (!queue->second.callers.contains(caller)) caller = *queue->second.callers.begin();
    Part& part = *callers_[caller][id].front();
    Job& job = *part.job_;
    if (job.deadline <= now) {
      Drop(job, Outcome::kExpired, done);
      continue;
    }
    const size_t item_bytes = std::max<size_t>(1, part.bytes / part.items);
    const size_t affordable = std::max<size_t>(1, room.bytes / item_bytes);
    const size_t count = std::min({room.items, affordable, part.items - part.taken_});
    batch.slices.push_back({&part, part.taken_, count});
    batch.waits.push_back(now - part.start_time_);
    job.running_ += count;
    room.items -= count;
    room.bytes -= std::min(room.bytes, count * item_bytes);
    Dequeue(part, count);
  }
}

void BatchQueue::Dequeue(Part& part, size_t count) {
  const CallerId caller = part.job_->caller;
  const auto queue = queues_.find(part.queue);
  admission_.RefundItems(caller, part.queue, count);
  part.job_->waiting_ -= count;
  part.taken_ += count;
  SetItems(part, queue->second, queue->second.items - count);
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
