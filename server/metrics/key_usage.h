// How much each version of a stored key is used, so that an operator can tell when to disable it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/metrics/scrape.h"
#include "util/mutex.h"

namespace pqbatch {

// The operation that a key counts when messages are moved to it.
inline constexpr char kRewrapTo[] = "rewrap_to";

// Labels come from the key directory and from `operations`, never from a caller. Thread-safe.
class KeyUsage {
 public:
  KeyUsage(size_t max_keys, std::vector<std::string> operations);

  // Keeps counts for these full ids and no others, from zero. If they are too many, the keys that
  // have counts keep them, and then the first in `ids` get the room that is left.
  void SetKeys(std::span<const std::string_view> ids);

  // Does nothing for a key that has no counts.
  void Count(std::string_view id, std::string_view operation, size_t items);

  void Report(Scrape& scrape) const;

 private:
  // By id, and then in the order of `operations_`.
  using Counts = std::map<std::string, std::vector<uint64_t>, std::less<>>;

  const size_t max_keys_;
  const std::vector<std::string> operations_;
  mutable Mutex mutex_;
  Counts counts_ GUARDED_BY(mutex_);
  size_t uncounted_keys_ GUARDED_BY(mutex_) = 0;
};

}  // namespace pqbatch
