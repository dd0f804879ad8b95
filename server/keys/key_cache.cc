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

struct Computed {
  KeyCache::Value value;
  size_t bytes;
};

absl::StatusOr<Computed> Compute(const StoredKey& key, KeyCache::Form form, Isa isa) {
  if (form == KeyCache::kPrepared) {
    ASSIGN_OR_RETURN(const std::shared_ptr<const PreparedKey> prepared, PrepareStoredKey(key, isa));
    return Computed{prepared, prepared->memory_bytes()};
  }
  ASSIGN_OR_RETURN(Bytes public_key, RebuildPublicKey(key, isa));
  const size_t bytes = public_key.capacity();
  return Computed{std::make_shared<const Bytes>(std::move(public_key)), bytes};
}

absl::Status ShuttingDown() {
  return absl::UnavailableError("the server is shutting down; try another replica");
}

}  // namespace

KeyCache::KeyCache(size_t max_bytes, Isa isa) : max_bytes_(max_bytes), isa_(isa) {
  for (const Form form : {kPrepared, kPublic}) {
    for (int i = 0; i < kThreadsPerForm; ++i) threads_.emplace_back(&KeyCache::Work, this, form);
  }
}

KeyCache::~KeyCache() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (Lane& lane : lanes_) lane.wake.notify_all();
  for (std::thread& thread : threads_) thread.join();
  for (Lane& lane : lanes_) {
    for (Slot* const slot : lane.queue) {
      for (const Callback& done : slot->waiters) done(ShuttingDown());
    }
  }
}

void KeyCache::SetKeys(std::unordered_set<StoredKeyPtr> keys) {
  Garbage garbage;
  const std::lock_guard lock(mutex_);
  keys_.swap(keys);
  for (Lane& lane : lanes_) {
    for (auto entry = lane.slots.begin(); entry != lane.slots.end();) {
      Slot& slot = entry->second;
      const bool stays = keys_.contains(slot.key) || !slot.waiters.empty();
      if (!stays) Drop(slot, garbage);
      entry = stays ? std::next(entry) : lane.slots.erase(entry);
    }
  }
}

KeyCache::Value KeyCache::Find(const StoredKey& key, Form form) {
  Garbage garbage;
  const std::lock_guard lock(mutex_);
  const auto found = lanes_[form].slots.find(&key);
  return found == lanes_[form].slots.end() ? nullptr : Touch(found->second, garbage);
}

void KeyCache::Get(const StoredKeyPtr& key, Form form, Callback done) {
  Garbage garbage;
  absl::StatusOr<Value> answer;
  {
    const std::lock_guard lock(mutex_);
    Lane& lane = lanes_[form];
    Slot& slot = lane.slots[key.get()];
    slot.key = key;
    if (stopping_) {
      answer = ShuttingDown();
    } else if (!slot.failure.ok()) {
      answer = slot.failure;
    } else if (Value value = Touch(slot, garbage)) {
      answer = std::move(value);
    } else {
      if (slot.waiters.empty()) {
        ++stats_.misses;
        lane.queue.push_back(&slot);
        lane.wake.notify_one();
      }
      slot.waiters.push_back(std::move(done));
      return;
    }
  }
  done(std::move(answer));
}

KeyCache::Stats KeyCache::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

void KeyCache::Work(Form form) {
  pthread_setname_np(pthread_self(), form == kPrepared ? "key-prepare" : "key-public");
  Lane& lane = lanes_[form];
  std::unique_lock lock(mutex_);
  while (true) {
    lane.wake.wait(lock, [&] { return stopping_ || !lane.queue.empty(); });
    if (stopping_) return;
    Slot& slot = *lane.queue.front();
    lane.queue.pop_front();
    const StoredKeyPtr key = slot.key;
    lock.unlock();
    Fill(slot, key, form);
    if (dropped_bytes_ >= kBytesBetweenPurges) {
      dropped_bytes_ = 0;
      ReturnFreedPages();
    }
    lock.lock();
  }
}

void KeyCache::Fill(Slot& slot, const StoredKeyPtr& key, Form form) {
  const absl::StatusOr<Computed> computed = Compute(*key, form, isa_);
  if (!computed.ok()) LogError("%s", computed.status().message());
  Garbage garbage;
  std::vector<Callback> waiters;
  {
    const std::lock_guard lock(mutex_);
    waiters.swap(slot.waiters);
    if (!keys_.contains(key)) {
      lanes_[form].slots.erase(key.get());
    } else if (!computed.ok()) {
      Condemn(key, computed.status(), garbage);
    } else if (slot.failure.ok()) {
      slot.alive = computed->value;
      slot.bytes = computed->bytes;
      Touch(slot, garbage);
    }
  }
  for (const Callback& done : waiters) {
    done(computed.ok() ? absl::StatusOr<Value>(computed->value) : computed.status());
  }
}

KeyCache::Value KeyCache::Touch(Slot& slot, Garbage& garbage) {
  if (slot.kept) {
    recent_.splice(recent_.begin(), recent_, slot.position);
    return slot.kept;
  }
  Value value = slot.alive.lock();
  if (!value || slot.bytes > max_bytes_) return value;
  while (stats_.bytes + slot.bytes > max_bytes_) {
    Drop(*recent_.back(), garbage);
    ++stats_.evictions;
  }
  slot.kept = value;
  slot.position = recent_.insert(recent_.begin(), &slot);
  stats_.bytes += slot.bytes;
  return value;
}

void KeyCache::Condemn(const StoredKeyPtr& key, const absl::Status& failure, Garbage& garbage) {
  for (Lane& lane : lanes_) {
    Slot& slot = lane.slots[key.get()];
    slot.key = key;
    slot.failure = failure;
    slot.alive.reset();
    Drop(slot, garbage);
  }
}

void KeyCache::Drop(Slot& slot, Garbage& garbage) {
  if (!slot.kept) return;
  garbage.push_back(std::exchange(slot.kept, nullptr));
  recent_.erase(slot.position);
  stats_.bytes -= slot.bytes;
  dropped_bytes_ += slot.bytes;
}

}  // namespace pqbatch
