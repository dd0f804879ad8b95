// The ephemeral keys that callers hold: each can be spent once, by its owner, until it expires.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/secret.h"
#include "core/schemes/scheme.h"
#include "server/ephemeral/key_pools.h"
#include "util/mutex.h"

namespace pqbatch {

// An id is eph:ROUTE:TOKEN. This looks at its start alone, which no key name can have.
inline bool IsEphemeralId(std::string_view id) { return id.starts_with("eph:"); }

// Up to 253 of [A-Za-z0-9._:-], so that it is fit for a header.
absl::Status CheckRoute(std::string_view route);

// Thread-safe. It reads no clock: every method that is given the time first wipes the keys that
// have expired.
class IssuedKeys {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Options {
    std::string route;
    std::chrono::nanoseconds lifetime;
    size_t max_keys;
    size_t max_keys_per_owner;
    size_t max_bytes;
  };
  struct Found {
    const Scheme* scheme;
    KeyToken token;
  };
  struct Counts {
    uint64_t outstanding = 0;
    uint64_t used = 0;
    uint64_t expired = 0;
  };

  explicit IssuedKeys(Options options) : options_(std::move(options)) {}

  // Holds room for keys, or returns RESOURCE_EXHAUSTED. Issue or Unreserve must follow.
  absl::Status Reserve(std::string_view owner, const Scheme& scheme, size_t count, Time now);
  void Unreserve(std::string_view owner, const Scheme& scheme, size_t count);

  // Takes the private halves of `keys`.
  void Issue(std::string_view owner, const Scheme& scheme, std::span<FreshKey> keys, Time now);
  std::string IdOf(const KeyToken& token) const;

  // Spends nothing. `fingerprint`, unless empty, pins the key.
  //   INVALID_ARGUMENT     a malformed id
  //   FAILED_PRECONDITION  another replica's key, or another fingerprint
  //   NOT_FOUND            a key that is used, expired or unknown
  //   PERMISSION_DENIED    another owner's key
  absl::StatusOr<Found> Find(std::string_view id, std::string_view owner,
                             std::string_view fingerprint, Time now);

  // Gives the private key to one caller, and NOT_FOUND to all that follow.
  absl::StatusOr<SecretBytes> Spend(const KeyToken& token, Time now);

  void Expire(Time now);
  Counts counts(const Scheme& scheme, Time now);
  const Options& options() const { return options_; }

 private:
  using Owners = std::map<std::string, size_t, std::less<>>;  // Keys held or reserved; never 0.
  struct Entry {
    KeyToken token;
    const Scheme* scheme;
    Owners::iterator owner;
    Time expiry;
    Digest256 fingerprint;
    SecretBytes private_key;
  };

  void ExpireLocked(Time now) REQUIRES(mutex_);
  void Remove(std::list<Entry>::iterator entry) REQUIRES(mutex_);
  void Refund(Owners::iterator owner, const Scheme& scheme, size_t count) REQUIRES(mutex_);

  const Options options_;
  Mutex mutex_;
  std::list<Entry> entries_ GUARDED_BY(mutex_);  // In order of expiry.
  std::map<KeyToken, std::list<Entry>::iterator> by_token_ GUARDED_BY(mutex_);
  Owners owners_ GUARDED_BY(mutex_);
  size_t keys_ GUARDED_BY(mutex_) = 0;  // Held or reserved, like bytes_.
  size_t bytes_ GUARDED_BY(mutex_) = 0;
  std::map<const Scheme*, Counts> counts_ GUARDED_BY(mutex_);
};

}  // namespace pqbatch
