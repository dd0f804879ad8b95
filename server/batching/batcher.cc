#include "server/batching/batcher.h"

#include <pthread.h>

#include <utility>

namespace pqbatch::batching {

Batcher::Batcher(Options options)
    : observer_(std::move(options.observer)),
      idle_after_(options.idle_after),
      gather_for_(options.gather_for),
      queue_(options.capacity, options.max_delay) {
  for (size_t i = 0; i < options.workers; ++i) workers_.emplace_back([this] { Work(); });
}

Batcher::~Batcher() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  StopDelaying();
  for (std::thread& worker : workers_) worker.join();
}

absl::Status Batcher::Admit(Job& job) {
  const std::lock_guard lock(mutex_);
  return queue_.Admit(job);
}

void Batcher::Start(Part& part) {
  std::vector<Job*> done;
  Batch batch;
  bool sooner = false;
  {
    const std::lock_guard lock(mutex_);
    const Time now = Now();
    sooner = queue_.Start(part, now, done);
    const bool idle = running_batches_ == 0 && now >= idle_from_;
    if (part.brief && idle && done.empty() && queue_.load().items == part.items &&
        queue_.Take(now, batch, done)) {
      ++running_batches_;
    }
  }
  if (!batch.slices.empty()) {
    Run(batch, done);
  } else if (sooner) {
    wake_.notify_one();  // A worker that leaves work behind wakes the next.
  }
  Finish(done);
}

void Batcher::Cancel(Job& job) {
  std::vector<Job*> done;
  {
    const std::lock_guard lock(mutex_);
    queue_.Cancel(job, done);
  }
  Finish(done);
}

void Batcher::Release(const Job& job) {
  const std::lock_guard lock(mutex_);
  queue_.Release(job);
}

void Batcher::StopDelaying() {
  const std::lock_guard lock(mutex_);
  queue_.set_max_delay(Duration::zero());
  wake_.notify_all();
}

Load Batcher::load() const {
  const std::lock_guard lock(mutex_);
  return queue_.load();
}

void Batcher::Work() {
  pthread_setname_np(pthread_self(), "worker");
  Batch batch;
  std::vector<Job*> done;
  Time finish_by;
  std::unique_lock lock(mutex_);
  while (true) {
    const Time now = Now();
    if (done.empty()) finish_by = now + gather_for_;
    const bool found = queue_.Take(now, batch, done);
    const Time due = queue_.NextDue();
    if (!found && done.empty()) {
      if (stopping_) return;
      if (due == Time::max()) {
        wake_.wait(lock);
      } else {
        wake_.wait_until(lock, due);
      }
      continue;
    }
    if (found) ++running_batches_;
    lock.unlock();
    if (due != Time::max()) wake_.notify_one();
    const bool brief = batch.slices.size() == 1 && batch.slices.front().part->brief;
    if (!brief) Finish(done);
    if (found) Run(batch, done);
    if (!brief || Now() >= finish_by) Finish(done);
    lock.lock();
  }
}

void Batcher::Run(const Batch& batch, std::vector<Job*>& done) {
  const Time start = Now();
  batch.slices.front().part->Run(batch.slices);
  const Time end = Now();
  if (observer_) observer_(batch, end - start);
  const std::lock_guard lock(mutex_);
  queue_.Complete(batch, done);
  --running_batches_;
  idle_from_ = end + idle_after_;
}

void Batcher::Finish(std::vector<Job*>& done) {
  for (Job* job : done) job->Done(job->outcome_, job->dropped_);
  done.clear();
}

}  // namespace pqbatch::batching
