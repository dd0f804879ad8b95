#include "server/ephemeral/key_pools.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include "core/base/constant_time.h"
#include "core/base/random.h"

namespace pqbatch {
namespace {

// Enough keys that the one inversion is a few percent of a batch's cost.
constexpr size_t kBatchSize = 128;

// The scheduler then favours the workers three to one.
constexpr int kNiceness = 5;

std::vector<FreshKey> Generate(const Scheme& scheme, size_t count, Isa isa) {
  std::vector<KeyToken> tokens(count);
  FillRandom({reinterpret_cast<uint8_t*>(tokens.data()), count * sizeof(KeyToken)});
  Declassify(tokens.data(), count * sizeof(KeyToken));  // The caller is told the id.
  std::vector<FreshKey> keys;
  keys.reserve(count);
  for (KeyPair& pair : scheme.GenerateKeys(count, isa)) {
    const Digest256 fingerprint = Sha256({pair.public_key});
    keys.push_back({std::move(pair), tokens[keys.size()], fingerprint});
  }
  return keys;
}

}  // namespace

KeyPools::KeyPools(Options options) : options_(std::move(options)) {
  for (size_t i = 0; i < options_.threads; ++i) threads_.emplace_back([this] { Work(); });
}

KeyPools::~KeyPools() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void KeyPools::Request(const Scheme& scheme, size_t count, Waiter& waiter) {
  std::unique_lock lock(mutex_);
  Pool& pool = pools_[&scheme];
  pool.orders.push_back({&waiter, count});
  pool.ordered += count;
  if (BatchSize(pool) > 0) wake_.notify_all();
  Serve(pool, lock);
}

bool KeyPools::Withdraw(const Scheme& scheme, const Waiter& waiter) {
  std::unique_lock lock(mutex_);
  const auto entry = pools_.find(&scheme);
  if (entry == pools_.end()) return false;
  Pool& pool = entry->second;
  const auto order = std::ranges::find(pool.orders, &waiter, &Order::waiter);
  if (order == pool.orders.end()) return false;
  pool.ordered -= order->count;
  pool.orders.erase(order);
  Serve(pool, lock);
  return true;
}

size_t KeyPools::pooled(const Scheme& scheme) const {
  const std::lock_guard lock(mutex_);
  const auto entry = pools_.find(&scheme);
  return entry == pools_.end() ? 0 : entry->second.keys.size();
}

size_t KeyPools::BatchSize(const Pool& pool) const {
  const size_t have = pool.keys.size() + pool.in_production;
  const size_t want = options_.pool_size + pool.ordered;
  if (have >= want) return 0;
  // A pool that is nearly full waits until a whole batch is worth making.
  const size_t worthwhile = std::min(kBatchSize, options_.pool_size / 2);
  return have < pool.ordered || want - have >= worthwhile ? std::min(kBatchSize, want - have) : 0;
}

KeyPools::Pools::iterator KeyPools::NextToFill() {
  auto next = pools_.end();
  for (auto entry = pools_.begin(); entry != pools_.end(); ++entry) {
    if (BatchSize(entry->second) == 0) continue;
    if (next == pools_.end() || entry->second.last_turn < next->second.last_turn) next = entry;
  }
  return next;
}

void KeyPools::Serve(Pool& pool, std::unique_lock<std::mutex>& lock) {
  std::list<Order> met;
  while (!pool.orders.empty() && pool.orders.front().count <= pool.keys.size()) {
    Order& order = pool.orders.front();
    const auto end = pool.keys.begin() + order.count;
    order.keys.assign(std::move_iterator(pool.keys.begin()), std::move_iterator(end));
    pool.keys.erase(pool.keys.begin(), end);
    pool.ordered -= order.count;
    met.splice(met.end(), pool.orders, pool.orders.begin());
  }
  lock.unlock();
  for (Order& order : met) order.waiter->Receive(std::move(order.keys));
}

void KeyPools::Work() {
  pthread_setname_np(pthread_self(), "keygen");
  // On Linux, each thread has its own priority.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || NextToFill() != pools_.end(); });
    if (stopping_) return;
    auto& [scheme, pool] = *NextToFill();
    const size_t count = BatchSize(pool);
    pool.in_production += count;
    pool.last_turn = ++turn_;
    lock.unlock();

    const auto start = std::chrono::steady_clock::now();
    std::vector<FreshKey> keys = Generate(*scheme, count, options_.isa);
    const auto elapsed = std::chrono::steady_clock::now() - start;
    options_.on_generated(*scheme, count);

    lock.lock();
    pool.in_production -= count;
    std::ranges::move(keys, std::back_inserter(pool.keys));
    Serve(pool, lock);

    // Priority alone does not help under a cgroup quota, which all threads draw on.
    const bool busy = options_.busy();
    lock.lock();
    if (busy) wake_.wait_for(lock, elapsed, [&] { return stopping_; });
  }
}

}  // namespace pqbatch
