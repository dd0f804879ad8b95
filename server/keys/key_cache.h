// Keeps the prepared and public forms of stored keys, and computes them on threads of its own.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/simd/isa.h"
#include "keystore/key_set.h"
#include "server/batching/job.h"
#include "server/batching/turns.h"
#include "util/mutex.h"

namespace pqbatch {

// Thread-safe. The least recently used values leave first. One that left lives on, uncounted, as
// long as a call holds it, and is taken back if it is asked for meanwhile.
class KeyCache {
 public:
  // Each form has its own threads, as a public key takes a hundred times as long.
  enum Form { kPrepared, kPublic, kForms };

  // Only the members for the form that was asked for are set.
  struct Computed {
    std::unique_ptr<const PreparedKey> prepared;
    Bytes public_key;
    std::unique_ptr<const PreparedPublicKey> encapsulator;  // It reads `public_key`.

    mutable std::atomic<size_t> counted_bytes = 0;  // The cache's own: its size when last counted.
  };
  using Value = std::shared_ptr<const Computed>;
  using Callback = std::function<void(absl::StatusOr<Value>)>;
  using Ticket = uint64_t;  // Never 0 for a caller that waits.

  struct Stats {
    size_t bytes = 0;
    uint64_t misses = 0;
    uint64_t evictions = 0;
  };

  KeyCache(size_t max_bytes, Isa isa);
  // Requires that nobody waits.
  ~KeyCache();

  // Only these keys' values are kept. Others are still computed, for calls that began earlier.
  void SetKeys(std::unordered_set<StoredKeyPtr> keys);

  // The cached value, or null.
  Value Find(const StoredKey& key, Form form);

  // A prepared key may grow when it is used, so call this afterwards. It takes no lock unless the
  // key has grown, and then makes room.
  void Recount(const StoredKey& key, const Computed& prepared);

  // Calls `done` once, with no lock held: at once if the answer is known, and otherwise on one of
  // the cache's threads. Callers take turns, and those who wait for one key share the work.
  // A key that fails its checks in either form gives DATA_LOSS in both from then on.
  Ticket Get(StoredKeyPtr key, Form form, batching::CallerId caller, Callback done);

  // Returns whether the ticket was still waiting; if so, its callback is never called. A value for
  // which nobody waits any more is not computed.
  bool Withdraw(Ticket ticket);

  Stats stats() const;

 private:
  struct Slot {
    StoredKeyPtr key;
    absl::Status failure;
    std::set<Ticket> tickets;
    bool computing = false;
    bool checked = false;  // It was computed before, and passed.
    std::weak_ptr<const Computed> alive;
    size_t bytes = 0;
    Value kept;                           // Null unless the slot is in `recent_`,
    std::list<Slot*>::iterator position;  // at this place.
  };
  struct Waiter {
    Slot* slot;
    Form form;
    batching::CallerId caller;
    Callback done;
  };
  // Values to release once the lock is, since wiping them takes a while.
  using Evicted = std::vector<Value>;

  void Work(Form form);
  // Waits for a key to compute, and says whose turn it was. Null when the cache ends.
  StoredKeyPtr Await(Form form, batching::CallerId& caller, bool& checked);
  void Deliver(const StoredKeyPtr& key, Form form, const absl::StatusOr<Value>& value);

  Slot& SlotOf(StoredKeyPtr key, Form form) REQUIRES(mutex_);
  void LeaveLine(Ticket ticket) REQUIRES(mutex_);
  Value Touch(Slot& slot, Evicted& evicted) REQUIRES(mutex_);
  void Evict(Slot& slot, Evicted& evicted) REQUIRES(mutex_);

  const size_t max_bytes_;
  const Isa isa_;
  std::atomic<size_t> evicted_bytes_ = 0;  // Since freed pages were last given back.
  mutable Mutex mutex_;
  std::array<CondVar, kForms> wake_;
  std::unordered_set<StoredKeyPtr> keys_ GUARDED_BY(mutex_);
  std::array<std::unordered_map<const StoredKey*, Slot>, kForms> slots_ GUARDED_BY(mutex_);
  std::list<Slot*> recent_ GUARDED_BY(mutex_);  // Most recent first.
  std::map<Ticket, Waiter> waiters_ GUARDED_BY(mutex_);
  // The tickets whose values are not being computed yet.
  std::array<batching::Turns<batching::CallerId, std::set<Ticket>>, kForms> lines_
      GUARDED_BY(mutex_);
  Ticket last_ticket_ GUARDED_BY(mutex_) = 0;
  Stats stats_ GUARDED_BY(mutex_);
  bool stopping_ GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace pqbatch
