// Locks whose use clang checks (-Wthread-safety). They wrap the standard ones, because TSan cannot
// see into the system's absl::Mutex.
#pragma once

#include <absl/base/thread_annotations.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#ifdef __clang__
#define THREAD_ANNOTATION(what) __attribute__((what))
#else
#define THREAD_ANNOTATION(what)
#endif

#ifndef GUARDED_BY  // Debian 12's Abseil defines it, to the same effect.
#define GUARDED_BY(mutex) THREAD_ANNOTATION(guarded_by(mutex))
#endif
#define REQUIRES(mutex) THREAD_ANNOTATION(requires_capability(mutex))

namespace pqbatch {

class THREAD_ANNOTATION(capability("mutex")) Mutex {
 public:
  void Lock() THREAD_ANNOTATION(acquire_capability()) { mutex_.lock(); }
  void Unlock() THREAD_ANNOTATION(release_capability()) { mutex_.unlock(); }

 private:
  friend class CondVar;

  std::mutex mutex_;
};

class THREAD_ANNOTATION(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) THREAD_ANNOTATION(acquire_capability(mutex)) : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() THREAD_ANNOTATION(release_capability()) { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

// A wait may end for no reason, so put it in a loop on its condition.
class CondVar {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Returns false if the deadline has passed.
  bool Wait(Mutex& mutex, Time deadline = Time::max()) REQUIRES(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    bool in_time = true;
    if (deadline == Time::max()) {
      condition_.wait(lock);  // It spares the kernel a timer.
    } else {
      in_time = condition_.wait_until(lock, deadline) == std::cv_status::no_timeout;
    }
    lock.release();
    return in_time;
  }
  void NotifyOne() { condition_.notify_one(); }
  void NotifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace pqbatch
