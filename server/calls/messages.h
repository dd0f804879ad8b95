// The messages of kem.proto. A request is a set of views into the bytes that it was read from.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>
#include <absl/time/time.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/schemes/scheme.h"
#include "keystore/key_set.h"
#include "server/calls/reply.h"
#include "server/metrics/labels.h"

namespace pqbatch {

inline constexpr size_t kMaxItems = 4096;
inline constexpr size_t kMaxEphemeralKeysPerCall = 512;
inline constexpr size_t kMaxRequestBytes = 8 << 20;

// A list with an entry for each item. A call of one item allocates nothing for it.
template <typename T>
using PerItem = absl::InlinedVector<T, 1>;

// The fields of every request; each method has some of them. The request of a single ciphertext
// or message reads as a batch of one.
struct Request {
  std::string_view key_id;
  PerItem<ByteView> key_ids;
  std::string_view fingerprint;
  PerItem<ByteView> inputs;  // Ciphertexts, messages, or the plaintext.
  PerItem<ByteView> associated_data;
  std::string_view scheme;
  std::string_view page_token;
  int32_t count = 0;  // Or the page size.
  size_t bytes = 0;   // Of the whole request.
};

// For kStreamDecapsulate, `bytes` are those of the batch in the envelope. A list of more than
// kMaxItems is an error. After an error, `request` has what came before it.
absl::Status ParseRequest(Method method, ByteView bytes, Request& request);

struct StreamEnvelope {
  uint64_t request_id = 0;
  ByteView batch;
};
absl::Status ParseStreamEnvelope(ByteView bytes, StreamEnvelope& envelope);

// What became of one ciphertext or message.
struct Item {
  std::string_view key_id;  // For the audit log.
  absl::Status error;
  ByteView output;  // Secret.
};

struct EphemeralKeyReply {
  std::string key_id;
  ByteView public_key;
};

// Decapsulating and decrypting have responses of the same shapes.
Reply EncodeOutput(ByteView output);
Reply EncodeItems(std::span<const Item> items);
Reply EncodeEncapsulation(std::string_view key_id, const Encapsulation& encapsulation);
Reply EncodeMessage(std::string_view key_id, ByteView message);
Reply EncodePublicKey(const StoredKey& key, ByteView public_key);
Reply EncodeKeyList(std::span<const KeyEntry* const> keys, std::string_view next_page_token);
Reply EncodeEphemeralKeys(std::span<const EphemeralKeyReply> keys, absl::Time expiry,
                          std::string_view route);

// A stream's whole response if `status` is an error, and otherwise what precedes the batch.
Reply EncodeStreamEnvelope(uint64_t request_id, const absl::Status& status, size_t batch_bytes);

}  // namespace pqbatch
