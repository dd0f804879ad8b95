#include "server/keys/key_cache.h"

#include <pthread.h>

#include <utility>

#include "core/base/status.h"
#include "keystore/key_forms.h"
#include "util/log.h"

// jemalloc's. Null in a build that has the system's allocator.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                     void* new_value, size_t new_size);

namespace pqbatch {
namespace {

// Two, so that one slow key holds up no other.
constexpr int kThreadsPerForm = 2;

// jemalloc keeps freed pages for ten seconds, for the thread that allocated them. When one form
// displaces the other, that would add most of the cache's size to the process again.
constexpr size_t kBytesBetweenPurges = 32 << 20;

void ReturnFreedPages() {
  constexpr char kPurgeAllArenas[] = "arena.4096.purge";  // 4096 is MALLCTL_ARENAS_ALL.
  if (mallctl != nullptr) mallctl(kPurgeAllArenas, nullptr, nullptr, nullptr, 0);
}

absl::StatusOr<KeyCache::Value> Compute(const StoredKey& key, KeyCache::Form form, bool checked,
                                        Isa isa) {
  const auto computed = std::make_shared<KeyCache::Computed>();
  if (form == KeyCache::kPrepared && checked) {
    // A hybrid's check costs forty times its preparation, so an evicted key is spared it.
    ASSIGN_OR_RETURN(computed->prepared,
                     key.scheme->Prepare(key.private_key, isa, key.public_key_sha3));
  } else if (form == KeyCache::kPrepared) {
    ASSIGN_OR_RETURN(computed->prepared, PrepareStoredKey(key, isa));
  } else {
    ASSIGN_OR_RETURN(computed->public_key, RebuildPublicKey(key, isa));
    ASSIGN_OR_RETURN(computed->encapsulator,
                     key.scheme->PreparePublicKey(computed->public_key, isa));
  }
  return computed;
}

size_t BytesOf(const KeyCache::Computed& computed) {
  if (computed.prepared) return computed.prepared->memory_bytes();
  return computed.public_key.capacity() + computed.encapsulator->memory_bytes();
}

}  // namespace

KeyCache::KeyCache(size_t max_bytes, Isa isa) : max_bytes_(max_bytes), isa_(isa) {
  for (const Form form : {kPrepared, kPublic}) {
    for (int i = 0; i < kThreadsPerForm; ++i) threads_.emplace_back(&KeyCache::Work, this, form);
  }
}

KeyCache::~KeyCache() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  for (CondVar& wake : wake_) wake.NotifyAll();
  for (std::thread& thread : threads_) thread.join();
}

void KeyCache::SetKeys(std::unordered_set<StoredKeyPtr> keys) {
  Evicted evicted;
  const MutexLock lock(mutex_);
  keys_.swap(keys);
  for (auto& slots : slots_) {
    for (auto entry = slots.begin(); entry != slots.end();) {
      Slot& slot = entry->second;
      const bool stays = keys_.contains(slot.key) || slot.computing || !slot.tickets.empty();
      if (!stays) Evict(slot, evicted);
      entry = stays ? std::next(entry) : slots.erase(entry);
    }
  }
}

KeyCache::Value KeyCache::Find(const StoredKey& key, Form form) {
  Evicted evicted;
  const MutexLock lock(mutex_);
  const auto found = slots_[form].find(&key);
  return found == slots_[form].end() ? nullptr : Touch(found->second, evicted);
}

void KeyCache::Recount(const StoredKey& key, const Computed& prepared) {
  if (prepared.counted_bytes == BytesOf(prepared)) return;
  Evicted evicted;
  const MutexLock lock(mutex_);
  prepared.counted_bytes = BytesOf(prepared);
  const auto found = slots_[kPrepared].find(&key);
  if (found == slots_[kPrepared].end()) return;
  Slot& slot = found->second;
  if (evicted.emplace_back(slot.alive.lock()).get() != &prepared) return;
  Evict(slot, evicted);
  slot.bytes = prepared.counted_bytes;
  Touch(slot, evicted);
}

KeyCache::Ticket KeyCache::Get(StoredKeyPtr key, Form form, batching::CallerId caller,
                               Callback done) {
  Evicted evicted;
  absl::StatusOr<Value> answer;
  {
    const MutexLock lock(mutex_);
    Slot& slot = SlotOf(std::move(key), form);
    if (!slot.failure.ok()) {
      answer = slot.failure;
    } else if (Value value = Touch(slot, evicted)) {
      answer = std::move(value);
    } else {
      const Ticket ticket = ++last_ticket_;
      waiters_.emplace(ticket, Waiter{&slot, form, caller, std::move(done)});
      slot.tickets.insert(ticket);
      if (!slot.computing) lines_[form][caller].insert(ticket);
      wake_[form].NotifyOne();
      return ticket;
    }
  }
  done(std::move(answer));
  return 0;
}

bool KeyCache::Withdraw(Ticket ticket) {
  const MutexLock lock(mutex_);
  const auto waiter = waiters_.find(ticket);
  if (waiter == waiters_.end()) return false;
  Slot& slot = *waiter->second.slot;
  slot.tickets.erase(ticket);
  if (!slot.computing) {
    LeaveLine(ticket);
    if (slot.tickets.empty() && !keys_.contains(slot.key)) {
      slots_[waiter->second.form].erase(slot.key.get());
    }
  }
  waiters_.erase(waiter);
  return true;
}

KeyCache::Stats KeyCache::stats() const {
  const MutexLock lock(mutex_);
  return stats_;
}

void KeyCache::Work(Form form) {
  pthread_setname_np(pthread_self(), form == kPrepared ? "key-prepare" : "key-public");
  batching::CallerId caller = 0;
  bool checked = false;
  while (const StoredKeyPtr key = Await(form, caller, checked)) {
    const batching::Time start = batching::Now();
    const absl::StatusOr<Value> value = Compute(*key, form, checked, isa_);
    if (!value.ok()) LogError("%s", value.status().message());
    {
      const MutexLock lock(mutex_);
      lines_[form].Charge(caller, batching::Now() - start);
    }
    Deliver(key, form, value);
    if (evicted_bytes_ >= kBytesBetweenPurges) {
      evicted_bytes_ = 0;
      ReturnFreedPages();
    }
  }
}

StoredKeyPtr KeyCache::Await(Form form, batching::CallerId& caller, bool& checked) {
  const MutexLock lock(mutex_);
  while (!stopping_ && lines_[form].empty()) wake_[form].Wait(mutex_);
  if (stopping_) return nullptr;
  caller = *lines_[form].Next();
  Slot& slot = *waiters_.at(*lines_[form][caller].begin()).slot;
  for (const Ticket ticket : slot.tickets) LeaveLine(ticket);
  slot.computing = true;
  checked = slot.checked;
  ++stats_.misses;
  return slot.key;
}

void KeyCache::Deliver(const StoredKeyPtr& key, Form form, const absl::StatusOr<Value>& value) {
  Evicted evicted;
  std::vector<Callback> callbacks;
  {
    const MutexLock lock(mutex_);
    Slot& slot = SlotOf(key, form);
    slot.computing = false;
    for (const Ticket ticket : std::exchange(slot.tickets, {})) {
      callbacks.push_back(std::move(waiters_.extract(ticket).mapped().done));
    }
    if (!keys_.contains(key)) {
      slots_[form].erase(key.get());
    } else if (!value.ok()) {
      for (const Form either : {kPrepared, kPublic}) {
        Slot& failed = SlotOf(key, either);
        failed.failure = value.status();
        failed.alive.reset();
        Evict(failed, evicted);
      }
    } else if (slot.failure.ok()) {
      slot.checked = true;
      slot.alive = *value;
      slot.bytes = (*value)->counted_bytes = BytesOf(**value);
      Touch(slot, evicted);
    }
  }
  for (const Callback& done : callbacks) done(value);
}

KeyCache::Slot& KeyCache::SlotOf(StoredKeyPtr key, Form form) {
  Slot& slot = slots_[form][key.get()];
  slot.key = std::move(key);
  return slot;
}

void KeyCache::LeaveLine(Ticket ticket) {
  const Waiter& waiter = waiters_.at(ticket);
  std::set<Ticket>& tickets = lines_[waiter.form][waiter.caller];
  tickets.erase(ticket);
  if (tickets.empty()) lines_[waiter.form].Erase(waiter.caller);
}

KeyCache::Value KeyCache::Touch(Slot& slot, Evicted& evicted) {
  if (slot.kept) {
    recent_.splice(recent_.begin(), recent_, slot.position);
    return slot.kept;
  }
  Value value = slot.alive.lock();
  if (!value || slot.bytes > max_bytes_) return value;
  while (stats_.bytes + slot.bytes > max_bytes_) {
    Evict(*recent_.back(), evicted);
    ++stats_.evictions;
  }
  slot.kept = value;
  slot.position = recent_.insert(recent_.begin(), &slot);
  stats_.bytes += slot.bytes;
  return value;
}

void KeyCache::Evict(Slot& slot, Evicted& evicted) {
  if (!slot.kept) return;
  evicted.push_back(std::exchange(slot.kept, nullptr));
  recent_.erase(slot.position);
  stats_.bytes -= slot.bytes;
  evicted_bytes_ += slot.bytes;
}

}  // namespace pqbatch
