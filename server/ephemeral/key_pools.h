// Fresh key pairs, made ahead of need in batches, at lower priority than decapsulation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "core/base/hash.h"
#include "core/schemes/scheme.h"
#include "server/batching/job.h"
#include "server/batching/turns.h"
#include "util/mutex.h"

namespace pqbatch {

// Every handshake sends a public key, and a reply may hold hundreds.
inline constexpr size_t kMaxEphemeralPublicKeyBytes = 16 << 10;

inline bool HasEphemeralKeys(const Scheme& scheme) {
  return scheme.info().public_key_bytes <= kMaxEphemeralPublicKeyBytes;
}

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

  using Callback = std::function<void(std::vector<FreshKey>)>;
  using Ticket = uint64_t;

  explicit KeyPools(Options options);
  // Requires that nobody waits.
  ~KeyPools();

  // Calls `done` once, with no lock held, now or when there are `count` keys. Callers take turns,
  // and each caller's orders are met in the order in which they came.
  Ticket Order(const Scheme& scheme, size_t count, batching::CallerId caller, Callback done);

  // Returns whether the ticket was still waiting; if so, its callback is never called.
  bool Withdraw(Ticket ticket);

  size_t pooled(const Scheme& scheme) const;

 private:
  struct Pool {
    std::deque<FreshKey> keys;
    batching::Turns<batching::CallerId, std::set<Ticket>> line;
    size_t owed = 0;  // What the orders still lack.
    size_t in_production = 0;
    uint64_t last_turn = 0;
  };
  struct OpenOrder {
    Pool* pool;
    batching::CallerId caller;
    size_t count;
    Callback done;
    std::vector<FreshKey> keys = {};
  };
  using Pools = std::map<const Scheme*, Pool>;

  void Work();
  // Waits until a pool needs keys, and says how many to make. Null when the pools end.
  const Scheme* Await(size_t& count);
  void Stock(const Scheme& scheme, std::vector<FreshKey> keys);
  void Rest(batching::Time until);

  // How many keys the next batch should make for this pool; perhaps none.
  size_t BatchSize(const Scheme& scheme, const Pool& pool) const;
  // Deals the pool's keys out, and returns the orders that this meets.
  std::vector<OpenOrder> Deal(Pool& pool) REQUIRES(mutex_);
  OpenOrder Close(Ticket ticket) REQUIRES(mutex_);
  static void Deliver(std::vector<OpenOrder> met);

  const Options options_;
  mutable Mutex mutex_;
  CondVar wake_;
  Pools pools_ GUARDED_BY(mutex_);
  std::map<Ticket, OpenOrder> orders_ GUARDED_BY(mutex_);
  Ticket last_ticket_ GUARDED_BY(mutex_) = 0;
  uint64_t turn_ GUARDED_BY(mutex_) = 0;
  bool stopping_ GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace pqbatch
