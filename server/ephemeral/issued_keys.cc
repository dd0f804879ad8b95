#include "server/ephemeral/issued_keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <sodium/utils.h>

#include <algorithm>
#include <optional>

#include "util/log.h"
#include "util/refusal.h"

namespace pqbatch {
namespace {

constexpr std::string_view kPrefix = "eph:";
constexpr size_t kMaxRouteBytes = 253;
constexpr size_t kBookkeepingBytes = 256;

size_t BytesOf(const Scheme& scheme, size_t count) {
  return count * (scheme.info().private_key_bytes + kBookkeepingBytes);
}

std::string Hex(ByteView bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

template <typename Array>
std::optional<Array> FromHex(std::string_view hex) {
  Array bytes;
  if (hex.size() != 2 * bytes.size()) return std::nullopt;
  const int failed =
      sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr);
  if (failed != 0) return std::nullopt;
  return bytes;
}

absl::Status Gone() {
  return absl::NotFoundError(
      "the ephemeral key is used, expired or unknown; start again with a new one");
}

absl::Status Full(const std::string& what, const char* flag) {
  return Refusal("key_quota",
                 absl::StrCat(what, " (", flag,
                              "); use the keys already handed out, or wait for them to expire"));
}

}  // namespace

absl::Status CheckRoute(std::string_view route) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("._:-", c);
  };
  if (!route.empty() && route.size() <= kMaxRouteBytes && std::ranges::all_of(route, allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the route ", Quoted(route), " must be 1 to 253 letters, digits and characters of ._:-"));
}

absl::Status IssuedKeys::Reserve(std::string_view owner, const Scheme& scheme, size_t count,
                                 Time now) {
  const MutexLock lock(mutex_);
  ExpireLocked(now);
  const auto known = owners_.find(owner);
  const size_t held = known == owners_.end() ? 0 : known->second;
  if (held + count > options_.max_keys_per_owner) {
    return Full(absl::StrCat("the caller holds ", held, " unused ephemeral keys, and may hold ",
                             options_.max_keys_per_owner),
                "--max_ephemeral_keys_per_caller");
  }
  if (keys_ + count > options_.max_keys) {
    return Full("the server holds too many unused ephemeral keys", "--max_ephemeral_keys");
  }
  if (bytes_ + BytesOf(scheme, count) > options_.max_bytes) {
    return Full("unused ephemeral keys fill their memory", "--max_ephemeral_bytes");
  }
  owners_[std::string(owner)] += count;
  keys_ += count;
  bytes_ += BytesOf(scheme, count);
  return absl::OkStatus();
}

void IssuedKeys::Unreserve(std::string_view owner, const Scheme& scheme, size_t count) {
  const MutexLock lock(mutex_);
  Refund(owners_.find(owner), scheme, count);
}

void IssuedKeys::Issue(std::string_view owner, const Scheme& scheme, std::span<FreshKey> keys,
                       Time now) {
  const MutexLock lock(mutex_);
  // Threads may come in another order than that in which they read the clock.
  const Time expiry =
      std::max(now + options_.lifetime, entries_.empty() ? now : entries_.back().expiry);
  const auto holder = owners_.find(owner);
  for (FreshKey& key : keys) {
    by_token_[key.token] = entries_.insert(
        entries_.end(),
        {key.token, &scheme, holder, expiry, key.fingerprint, std::move(key.pair.private_key)});
  }
  counts_[&scheme].outstanding += keys.size();
}

std::string IssuedKeys::IdOf(const KeyToken& token) const {
  return absl::StrCat(std::string(kPrefix), options_.route, ":", Hex(token));
}

absl::StatusOr<IssuedKeys::Found> IssuedKeys::Find(std::string_view id, std::string_view owner,
                                                   std::string_view fingerprint, Time now) {
  const size_t colon = id.rfind(':');
  const auto token = FromHex<KeyToken>(id.substr(colon + 1));
  if (!IsEphemeralId(id) || colon <= kPrefix.size() || !token) {
    return absl::InvalidArgumentError(
        "the ephemeral key id is malformed; send it exactly as GenerateEphemeralKeys gave it");
  }
  const auto pin = FromHex<Digest256>(fingerprint);
  if (!fingerprint.empty() && !pin) {
    return absl::InvalidArgumentError(
        "the fingerprint must be the public key's SHA-256, as 64 hex digits");
  }
  const std::string_view route = id.substr(kPrefix.size(), colon - kPrefix.size());
  if (route != options_.route) {
    return absl::FailedPreconditionError(
        absl::StrCat("the ephemeral key is held by the replica ", Quoted(route), ", and this is ",
                     Quoted(options_.route), "; send the key's route in the header pqbatch-route"));
  }

  const MutexLock lock(mutex_);
  ExpireLocked(now);
  const auto found = by_token_.find(*token);
  if (found == by_token_.end()) return Gone();
  const Entry& entry = *found->second;
  if (entry.owner->first != owner) {
    return absl::PermissionDeniedError(
        "the ephemeral key belongs to another identity; only the one that asked for it may use it");
  }
  if (pin && *pin != entry.fingerprint) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the ephemeral key has the fingerprint ", Hex(entry.fingerprint), ", not the given one"));
  }
  return Found{entry.scheme, *token};
}

absl::StatusOr<SecretBytes> IssuedKeys::Spend(const KeyToken& token, Time now) {
  const MutexLock lock(mutex_);
  ExpireLocked(now);
  const auto found = by_token_.find(token);
  if (found == by_token_.end()) return Gone();
  SecretBytes private_key = std::move(found->second->private_key);
  ++counts_[found->second->scheme].used;
  Remove(found->second);
  return private_key;
}

void IssuedKeys::Expire(Time now) {
  const MutexLock lock(mutex_);
  ExpireLocked(now);
}

IssuedKeys::Counts IssuedKeys::counts(const Scheme& scheme, Time now) {
  const MutexLock lock(mutex_);
  ExpireLocked(now);
  return counts_[&scheme];
}

void IssuedKeys::ExpireLocked(Time now) {
  while (!entries_.empty() && entries_.front().expiry <= now) {
    ++counts_[entries_.front().scheme].expired;
    Remove(entries_.begin());
  }
}

void IssuedKeys::Remove(std::list<Entry>::iterator entry) {
  --counts_[entry->scheme].outstanding;
  Refund(entry->owner, *entry->scheme, 1);
  by_token_.erase(entry->token);
  entries_.erase(entry);
}

void IssuedKeys::Refund(Owners::iterator owner, const Scheme& scheme, size_t count) {
  keys_ -= count;
  bytes_ -= BytesOf(scheme, count);
  owner->second -= count;
  if (owner->second == 0) owners_.erase(owner);
}

}  // namespace pqbatch
