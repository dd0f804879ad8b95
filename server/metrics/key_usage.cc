#include "server/metrics/key_usage.h"

#include <algorithm>
#include <utility>

#include "keystore/key_id.h"

namespace pqbatch {

KeyUsage::KeyUsage(size_t max_keys, std::vector<std::string> operations)
    : max_keys_(max_keys), operations_(std::move(operations)) {}

void KeyUsage::SetKeys(std::span<const std::string_view> ids) {
  const MutexLock lock(mutex_);
  Counts kept;
  for (const std::string_view id : ids) {
    if (const auto key = counts_.find(id); key != counts_.end()) kept.insert(counts_.extract(key));
  }
  for (const std::string_view id : ids) {
    if (kept.size() < max_keys_) kept.try_emplace(std::string(id), operations_.size());
  }
  counts_ = std::move(kept);
  uncounted_keys_ = ids.size() - counts_.size();
}

void KeyUsage::Count(std::string_view id, std::string_view operation, size_t items) {
  const size_t column = std::ranges::find(operations_, operation) - operations_.begin();
  const MutexLock lock(mutex_);
  if (const auto key = counts_.find(id); key != counts_.end()) key->second.at(column) += items;
}

void KeyUsage::Report(Scrape& scrape) const {
  Counts counts;  // A copy, since the workers wait for the lock.
  {
    const MutexLock lock(mutex_);
    counts = counts_;
    scrape.Add("pqbatch_uncounted_keys", "Enabled key versions beyond --key_metrics.",
               uncounted_keys_);
  }
  for (const auto& [id, row] : counts) {
    const std::string name(KeyNameOf(id));
    const std::string version = id.substr(name.size() + 1);
    for (size_t i = 0; i < row.size(); ++i) {
      scrape.Add("pqbatch_key_operations_total", "Items done with a version of a stored key.",
                 row[i], {{"key", name}, {"version", version}, {"operation", operations_[i]}});
    }
  }
}

}  // namespace pqbatch
