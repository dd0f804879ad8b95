// The stored keys of a running server: which there are, and their prepared and public forms.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/schemes/scheme.h"
#include "keystore/key_set.h"
#include "keystore/wrapping_key.h"

namespace pqbatch {

struct KeyRingOptions {
  std::string directory;
  Isa isa = Isa::kPortable;
  size_t cache_bytes = size_t{256} << 20;  // For prepared and public keys together.
  std::vector<WrappingKey> wrapping_keys = {};
  bool allow_single_use_keys = false;  // --allow_reusable_qcmdpc_keys.
};

struct KeyRingStats {
  size_t skipped_files = 0;  // Damaged, out of date or refused, and so not used.
  size_t missing_keys = 0;   // No longer served, because their files have vanished.
  size_t cache_bytes = 0;
  uint64_t cache_misses = 0;  // Keys prepared, and public keys rebuilt.
  uint64_t cache_evictions = 0;
};

// Thread-safe.
class KeyRing {
 public:
  using PreparedPtr = std::shared_ptr<const PreparedKey>;
  using PublicKeyPtr = std::shared_ptr<const Bytes>;
  template <typename Value>
  using Callback = std::function<void(absl::StatusOr<Value>)>;

  // Reads the directory, which may be empty, and prepares nothing. Logs each file that it skips.
  // Fails if the directory cannot be read, or if a key needs a wrapping key that was not given.
  static absl::StatusOr<std::unique_ptr<KeyRing>> Open(KeyRingOptions options);

  // Finishes the work under way, and answers the other waiting callbacks with UNAVAILABLE.
  ~KeyRing();

  // The current keys; cheap. Use one snapshot for all of a call.
  std::shared_ptr<const KeySet> Snapshot() const;

  // Reads the directory again, and switches to what KeyHistory selects from it, so that a fault in
  // one name holds up no other. It then fails if a key's file has vanished, or if a file is bad
  // that was not so from the start; the caller logs and counts that. If the directory cannot be
  // listed, nothing changes. Unchanged keys keep their StoredKey and their cache entries. Blocks
  // only other reloads.
  absl::Status Reload();

  // The fast path: the cached value, or null.
  PreparedPtr CachedPrepared(const StoredKey& key);
  PublicKeyPtr CachedPublicKey(const StoredKey& key);

  // The slow path. Calls `done` exactly once: at once if the answer is known, and otherwise on one
  // of the ring's threads, where it must not block. No lock is held. Callers that wait for one key
  // share the work and are answered in order; bounding their number is up to the caller.
  // A key that fails its round trip, or whose public key has another hash, gives DATA_LOSS.
  void GetPrepared(const StoredKeyPtr& key, Callback<PreparedPtr> done);
  void GetPublicKey(const StoredKeyPtr& key, Callback<PublicKeyPtr> done);

  KeyRingStats stats() const;

 private:
  struct State;

  explicit KeyRing(KeyRingOptions options);

  std::unique_ptr<State> state_;
};

}  // namespace pqbatch
