// Fresh key pairs, made ahead of need in batches, at lower priority than decapsulation.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/hash.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

// The random part of an ephemeral key's id.
using KeyToken = std::array<uint8_t, 16>;

struct FreshKey {
  KeyPair pair;
  KeyToken token;
  Digest256 fingerprint;
};

// One pool per scheme, filled from the scheme's first use. Each key leaves once. Thread-safe.
class KeyPools {
 public:
  struct Options {
    Isa isa = Isa::kPortable;
    size_t threads = 1;
    size_t pool_size = 0;  // Keys of each scheme to keep ready.
    // Whether other work is waiting for a CPU. While so, a thread rests half of its time.
    std::function<bool()> busy = [] { return false; };
    std::function<void(const Scheme&, size_t)> on_generated = [](const Scheme&, size_t) {};
  };

  class Waiter {
   public:
    virtual ~Waiter() = default;
    // Called with no lock held, on any thread.
    virtual void Receive(std::vector<FreshKey> keys) = 0;
  };

  explicit KeyPools(Options options);
  // Requires that nobody waits.
  ~KeyPools();

  // Calls waiter.Receive, now or when there are `count` keys; waiters are served in order.
  // Bounding their number is up to the caller.
  void Request(const Scheme& scheme, size_t count, Waiter& waiter);

  // Returns whether the waiter was still waiting; if so, it will receive nothing.
  bool Withdraw(const Scheme& scheme, const Waiter& waiter);

  size_t pooled(const Scheme& scheme) const;

 private:
  struct Order {
    Waiter* waiter;
    size_t count;
    std::vector<FreshKey> keys = {};
  };
  struct Pool {
    std::deque<FreshKey> keys;
    std::list<Order> orders;
    size_t ordered = 0;
    size_t in_production = 0;
    uint64_t last_turn = 0;
  };
  using Pools = std::map<const Scheme*, Pool>;

  void Work();
  // How many keys the next batch should make for this pool; perhaps none.
  size_t BatchSize(const Pool& pool) const;
  Pools::iterator NextToFill();
  // Hands out keys while the oldest order can be met. Releases the lock.
  static void Serve(Pool& pool, std::unique_lock<std::mutex>& lock);

  const Options options_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  Pools pools_;  // Guarded by mutex_, as are the next two.
  uint64_t turn_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace pqbatch
