#include "server/batching/batcher.h"

#include <pthread.h>

#include <array>
#include <utility>

namespace pqbatch::batching {

Batcher::Batcher(Options options) : options_(std::move(options)), queue_(options_.queue) {
  for (size_t i = 0; i < options_.workers; ++i) workers_.emplace_back([this] { Work(); });
}

Batcher::~Batcher() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
    queue_.StopDelaying();
  }
  wake_.NotifyAll();
  for (std::thread& worker : workers_) worker.join();
}

absl::Status Batcher::Admit(Job& job, size_t bytes) {
  const MutexLock lock(mutex_);
  return queue_.Admit(job, bytes);
}

absl::Status Batcher::Enqueue(Job& job) {
  const MutexLock lock(mutex_);
  return queue_.Enqueue(job);
}

void Batcher::Start(Part& part) { Start(std::array{&part}); }

void Batcher::Start(std::span<Part* const> parts) {
  if (parts.empty()) return;
  std::vector<Job*> done;
  Batch batch;
  bool sooner = false;
  {
    const MutexLock lock(mutex_);
    const Time now = Now();
    for (Part* part : parts) sooner |= queue_.Start(*part, now, done);
    if (queue_.RunsInPlace(*parts.front(), now)) queue_.Take(now, batch, done);
  }
  if (!batch.slices.empty()) {
    Run(batch, done);
  } else if (sooner) {
    wake_.NotifyOne();  // A worker that leaves work behind wakes the next.
  }
  Finish(done);
}

void Batcher::Cancel(Job& job) {
  std::vector<Job*> done;
  {
    const MutexLock lock(mutex_);
    queue_.Cancel(job, done);
  }
  Finish(done);
}

void Batcher::Settle(Job& job, size_t bytes) {
  const MutexLock lock(mutex_);
  queue_.Settle(job, bytes);
}

void Batcher::StopDelaying() {
  const MutexLock lock(mutex_);
  queue_.StopDelaying();
  wake_.NotifyAll();
}

Load Batcher::load() const {
  const MutexLock lock(mutex_);
  return queue_.load();
}

size_t Batcher::started_items() const {
  const MutexLock lock(mutex_);
  return queue_.started_items();
}

void Batcher::Work() {
  pthread_setname_np(pthread_self(), "worker");
  Batch batch;
  std::vector<Job*> done;
  Time finish_by;
  for (bool gathering = false; Await(batch, done); gathering = !done.empty()) {
    if (!gathering) finish_by = Now() + options_.gather_for;
    const bool quick = batch.quick();
    if (!quick) Finish(done);
    if (!batch.slices.empty()) Run(batch, done);
    if (!quick || Now() >= finish_by) Finish(done);
  }
}

bool Batcher::Await(Batch& batch, std::vector<Job*>& done) {
  bool more = false;
  {
    const MutexLock lock(mutex_);
    while (!queue_.Take(Now(), batch, done) && done.empty()) {
      if (stopping_) return false;
      wake_.Wait(mutex_, queue_.NextDue());
    }
    more = queue_.started_items() > 0;
  }
  if (more) wake_.NotifyOne();
  return true;
}

void Batcher::Run(const Batch& batch, std::vector<Job*>& done) {
  const Time start = Now();
  (*batch.slices.front().part->queue.run)(batch.slices);
  const Time end = Now();
  if (options_.observer) options_.observer(batch, end - start);
  const MutexLock lock(mutex_);
  queue_.Complete(batch, start, end, done);
}

void Batcher::Finish(std::vector<Job*>& done) {
  for (Job* job : done) job->Done(job->outcome_, job->dropped_);
  done.clear();
}

}  // namespace pqbatch::batching
