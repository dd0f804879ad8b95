#include "server/batching/batch_queue.h"

#include <algorithm>

namespace pqbatch::batching {

absl::Status BatchQueue::Admit(Job& job) {
  if (absl::Status refusal = admission_.Charge(job); !refusal.ok()) return refusal;
  job.admitted_ = true;
  for (Part* part : job.parts) {
    part->job_ = &job;
    job.waiting_ += part->items;
  }
  return absl::OkStatus();
}

bool BatchQueue::Start(Part& part, Time now, std::vector<Job*>& done) {
  const auto [entry, is_new] = lanes_.try_emplace(part.lane);
  Lane& lane = entry->second;
  if (is_new) lane.turn = turns_.insert(turns_.end(), &lane);
  const bool fills_lane = lane.items < part.width && lane.items + part.items >= part.width;
  lane.items += part.items;
  part.place_ = lane.parts.insert(lane.parts.end(), &part);
  part.started_ = true;
  part.start_time_ = now;
  Job& job = *part.job_;
  if (job.outcome_ != Outcome::kCompleted) Drop(job, job.outcome_, done);
  return is_new || fills_lane;
}

void BatchQueue::Cancel(Job& job, std::vector<Job*>& done) {
  if (!job.admitted_) {
    job.outcome_ = Outcome::kCancelled;
  } else if (job.waiting_ > 0) {
    Drop(job, Outcome::kCancelled, done);
  }
}

bool BatchQueue::Take(Time now, Batch& batch, std::vector<Job*>& done) {
  batch.slices.clear();
  batch.waits.clear();
  while (batch.slices.empty()) {
    const auto turn = std::find_if(turns_.begin(), turns_.end(),
                                   [&](const Lane* lane) { return Due(*lane) <= now; });
    if (turn == turns_.end()) return false;
    turns_.splice(turns_.end(), turns_, turn);
    Fill(**turn, now, batch, done);
  }
  return true;
}

void BatchQueue::Complete(const Batch& batch, std::vector<Job*>& done) {
  for (const Slice& slice : batch.slices) {
    Job& job = *slice.part->job_;
    job.running_ -= slice.count;
    if (job.running_ == 0 && job.waiting_ == 0) done.push_back(&job);
  }
}

void BatchQueue::Release(const Job& job) {
  for (const Part* part : job.parts) admission_.Refund(job.caller, part->lane, {0, part->bytes});
}

Time BatchQueue::NextDue() const {
  if (max_delay_ == Duration::zero() && !turns_.empty()) return Time::min();
  Time next = Time::max();
  for (const Lane* lane : turns_) next = std::min(next, Due(*lane));
  return next;
}

Time BatchQueue::Due(const Lane& lane) const {
  const Part& oldest = *lane.parts.front();
  if (max_delay_ == Duration::zero() || lane.items >= oldest.width) return Time::min();
  return oldest.start_time_ + max_delay_;
}

void BatchQueue::Fill(Lane& lane, Time now, Batch& batch, std::vector<Job*>& done) {
  size_t room = lane.parts.front()->width;
  // The lane is destroyed when its last part leaves.
  for (size_t parts = lane.parts.size(); parts > 0 && room > 0; --parts) {
    Part& part = *lane.parts.front();
    Job& job = *part.job_;
    if (job.deadline <= now) {
      Drop(job, Outcome::kExpired, done);
      continue;
    }
    const size_t count = std::min(room, part.items - part.taken_);
    batch.slices.push_back({&part, part.taken_, count});
    batch.waits.push_back(now - part.start_time_);
    job.running_ += count;
    room -= count;
    Dequeue(part, count);
  }
}

void BatchQueue::Dequeue(Part& part, size_t count) {
  const auto entry = lanes_.find(part.lane);
  Lane& lane = entry->second;
  admission_.Refund(part.job_->caller, part.lane, {count, 0});
  part.job_->waiting_ -= count;
  part.taken_ += count;
  lane.items -= count;
  if (part.taken_ == part.items) lane.parts.erase(part.place_);
  if (lane.parts.empty()) {
    turns_.erase(lane.turn);
    lanes_.erase(entry);
  }
}

void BatchQueue::Drop(Job& job, Outcome outcome, std::vector<Job*>& done) {
  job.outcome_ = outcome;
  for (Part* part : job.parts) {
    const size_t left = part->items - part->taken_;
    if (!part->started_ || left == 0) continue;
    job.dropped_ += left;
    Dequeue(*part, left);
  }
  if (job.running_ == 0 && job.waiting_ == 0) done.push_back(&job);
}

}  // namespace pqbatch::batching
