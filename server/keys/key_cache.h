// Keeps the prepared and public forms of stored keys, and computes them on threads of its own.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/simd/isa.h"
#include "keystore/key_set.h"

namespace pqbatch {

// Thread-safe. The least recently used values leave first. One that left lives on, uncounted, as
// long as a call holds it, and is taken back if it is asked for meanwhile.
class KeyCache {
 public:
  // Each form has its own threads, as a public key takes a hundred times as long.
  enum Form { kPrepared, kPublic, kForms };
  using Value = std::shared_ptr<const void>;  // A PreparedKey or Bytes.
  using Callback = std::function<void(absl::StatusOr<Value>)>;

  struct Stats {
    size_t bytes = 0;
    uint64_t misses = 0;
    uint64_t evictions = 0;
  };

  KeyCache(size_t max_bytes, Isa isa);
  ~KeyCache();

  // Only these keys' values are kept. Others are still computed, for calls that began earlier.
  void SetKeys(std::unordered_set<StoredKeyPtr> keys);

  // As KeyRing's fast and slow paths. Once either form of a key has failed, both do.
  Value Find(const StoredKey& key, Form form);
  void Get(const StoredKeyPtr& key, Form form, Callback done);

  Stats stats() const;

 private:
  struct Slot {
    StoredKeyPtr key;
    absl::Status failure;
    std::vector<Callback> waiters;  // Not empty while the value is queued or being computed.
    std::weak_ptr<const void> alive;
    size_t bytes = 0;
    Value kept;                           // Null unless the slot is in `recent_`,
    std::list<Slot*>::iterator position;  // at this place.
  };
  struct Lane {
    std::unordered_map<const StoredKey*, Slot> slots;
    std::deque<Slot*> queue;
    std::condition_variable wake;
  };
  // Values to release once the lock is, since wiping them takes a while.
  using Garbage = std::vector<Value>;

  void Work(Form form);
  void Fill(Slot& slot, const StoredKeyPtr& key, Form form);

  // These need the lock.
  Value Touch(Slot& slot, Garbage& garbage);
  void Condemn(const StoredKeyPtr& key, const absl::Status& failure, Garbage& garbage);
  void Drop(Slot& slot, Garbage& garbage);

  const size_t max_bytes_;
  const Isa isa_;
  std::atomic<size_t> dropped_bytes_ = 0;  // Since freed pages were last given back.
  mutable std::mutex mutex_;
  std::unordered_set<StoredKeyPtr> keys_;
  std::array<Lane, kForms> lanes_;
  std::list<Slot*> recent_;  // Most recent first.
  Stats stats_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace pqbatch
