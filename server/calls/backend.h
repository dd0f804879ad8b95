// What every call shares.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include "core/simd/dispatch.h"
#include "server/access/audit_log.h"
#include "server/access/old_policy.h"
#include "server/batching/batcher.h"
#include "server/ephemeral/issued_keys.h"
#include "server/ephemeral/key_pools.h"
#include "server/keys/key_ring.h"
#include "server/metrics/metrics.h"

namespace pqbatch {

// Counts the calls in progress, so that shutdown can turn new ones away and wait for the rest.
class Gate {
 public:
  // If it returns true, Leave must follow.
  bool Enter() {
    if (closed_) return false;
    ++inside_;
    if (!closed_) return true;
    Leave();
    return false;
  }
  void Leave() { --inside_; }
  void Close() { closed_ = true; }

  bool closed() const { return closed_; }
  size_t inside() const { return inside_; }

 private:
  std::atomic<bool> closed_ = false;
  std::atomic<size_t> inside_ = 0;
};

// The policy in force. It is null on a server that has none, where every caller may do everything.
class CurrentPolicy {
 public:
  std::shared_ptr<const Policy> Get() const {
    const std::lock_guard lock(mutex_);
    return policy_;
  }
  void Set(std::shared_ptr<const Policy> policy) {
    const std::lock_guard lock(mutex_);
    policy_.swap(policy);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Policy> policy_;
};

// Each member may use those before it until it is destroyed.
struct Backend {
  Isa isa = Isa::kPortable;
  Gate gate;
  CurrentPolicy policy;
  std::unique_ptr<Metrics> metrics;
  std::unique_ptr<AuditLog> audit_log;  // May be null.
  std::unique_ptr<IssuedKeys> issued_keys;
  std::unique_ptr<batching::Batcher> batcher;
  std::unique_ptr<KeyPools> key_pools;
  std::unique_ptr<KeyRing> key_ring;
};

}  // namespace pqbatch
