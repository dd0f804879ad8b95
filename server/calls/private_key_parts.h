// The parts that run on workers with a private key. Each writes its results to its call's Items.
#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>

#include "core/base/secret.h"
#include "core/envelopes/message.h"
#include "server/calls/backend.h"
#include "server/calls/messages.h"
#include "server/calls/queued_call.h"

namespace pqbatch {

// A call's items under one stored key. Ciphertexts and messages of all calls share its batches.
class StoredKeyPart : public CallPart {
 public:
  // `work` is kDecapsulate or kDecrypt, and says which Add is used.
  StoredKeyPart(Backend& backend, StoredKeyPtr key, Work work, size_t expected_items);

  // The ciphertext has passed CheckCiphertext.
  void Add(Item& item, ByteView ciphertext) {
    entries_.push_back({&item, ciphertext});
    ++items;
  }
  void Add(Item& item, const ParsedMessage& message);

  void Seal() override;
  void Load() override;
  void Run(std::span<const batching::Slice> batch) override;

  // Why the key could not be prepared, if so. Every item then has this error.
  const absl::Status& failure() const { return failure_; }

 private:
  struct Entry {
    Item* item;
    ByteView ciphertext;
  };
  struct Message {
    ParsedMessage parsed;
    size_t offset;  // Of its plaintext in outputs_.
  };

  void Start(absl::StatusOr<KeyRing::PreparedPtr> prepared);
  // Turns the secrets of a slice into outputs.
  void Deliver(const batching::Slice& slice, ByteView secrets);

  Backend& backend_;
  const StoredKeyPtr key_;
  const Work work_;
  PerItem<Entry> entries_;
  PerItem<Message> messages_;
  size_t output_bytes_ = 0;
  std::optional<Scratch<uint8_t>> outputs_;
  absl::Status failure_;
  // Let go after the last item, so that a call on many keys cannot hold them all in memory.
  KeyRing::PreparedPtr prepared_;
  std::atomic<size_t> delivered_ = 0;
};

// A call's items under ephemeral keys of one scheme. A key is spent only when its item runs.
class EphemeralKeyPart : public CallPart {
 public:
  EphemeralKeyPart(Backend& backend, const Scheme& scheme);

  void Add(Item& item, const KeyToken& token, ByteView ciphertext);

  void Load() override { backend_.batcher->Start(*this); }
  void Run(std::span<const batching::Slice> batch) override;

 private:
  struct Entry {
    Item* item;
    KeyToken token;
    ByteView ciphertext;
    SecretBytes secret = {};
  };

  absl::Status Decapsulate(Entry& entry) const;

  Backend& backend_;
  const Scheme& scheme_;
  PerItem<Entry> entries_;
};

}  // namespace pqbatch
