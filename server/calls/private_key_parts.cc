#include "server/calls/private_key_parts.h"

#include <array>
#include <cstring>
#include <utility>

#include "core/base/status.h"

namespace pqbatch {
namespace {

// What a call keeps for each item, beside its input and its output.
constexpr size_t kItemOverheadBytes = 128;

// Decrypting this much costs less than one decapsulation.
constexpr size_t kBriefOutputBytes = 4 << 10;

// An output is held twice: in the part, and in the reply.
size_t MemoryFor(size_t items, size_t output_bytes) {
  return items * kItemOverheadBytes + 2 * output_bytes;
}

StoredKeyPart& PartOf(const batching::Slice& slice) {
  return static_cast<StoredKeyPart&>(*slice.part);
}

}  // namespace

StoredKeyPart::StoredKeyPart(Backend& backend, StoredKeyPtr key, Work work, size_t expected_items)
    : backend_(backend), key_(std::move(key)), work_(work) {
  lane = {key_.get(), kStoredKeyLane};
  width = key_->scheme->info().pace.decapsulation_batch;
  entries_.reserve(expected_items);
}

void StoredKeyPart::Add(Item& item, const ParsedMessage& message) {
  Add(item, message.kem_ciphertext);
  messages_.push_back({message, output_bytes_});
  output_bytes_ += message.body.size();
}

void StoredKeyPart::Seal() {
  if (work_ == Work::kDecapsulate) output_bytes_ = items * key_->scheme->info().secret_bytes;
  bytes = MemoryFor(items, output_bytes_);
  brief = items == 1 && key_->scheme->info().pace.quick_alone && output_bytes_ <= kBriefOutputBytes;
}

void StoredKeyPart::Load() {
  outputs_.emplace(output_bytes_ + 1);  // Never empty, even if the plaintexts are.
  if (auto cached = backend_.key_ring->CachedPrepared(*key_)) return Start(std::move(cached));
  backend_.key_ring->GetPrepared(key_, [this](auto prepared) { Start(std::move(prepared)); });
}

void StoredKeyPart::Start(absl::StatusOr<KeyRing::PreparedPtr> prepared) {
  if (prepared.ok()) {
    prepared_ = *std::move(prepared);
  } else {
    failure_ = prepared.status();
    for (const Entry& entry : entries_) entry.item->error = failure_;
  }
  backend_.batcher->Start(*this);
}

void StoredKeyPart::Run(std::span<const batching::Slice> batch) {
  std::array<ByteView, kBatchWidth> ciphertexts;
  size_t count = 0;
  size_t decryptions = 0;
  const PreparedKey* prepared = nullptr;
  for (const batching::Slice& slice : batch) {
    const StoredKeyPart& part = PartOf(slice);
    if (!part.failure_.ok()) continue;
    prepared = part.prepared_.get();
    if (part.work_ == Work::kDecrypt) decryptions += slice.count;
    for (const Entry& entry : std::span(part.entries_).subspan(slice.begin, slice.count)) {
      ciphertexts[count++] = entry.ciphertext;
    }
  }
  if (prepared == nullptr) return;

  const Scheme& scheme = *key_->scheme;
  const size_t secret_bytes = scheme.info().secret_bytes;
  const Scratch<uint8_t> secrets(count * secret_bytes);
  const batching::Time start = batching::Now();
  prepared->Decapsulate({ciphertexts.data(), count}, {secrets.data(), secrets.size()});
  backend_.metrics->ObserveDecapsulation(count, batching::Now() - start);
  backend_.metrics->CountOperations(Work::kDecapsulate, scheme, count - decryptions);
  backend_.metrics->CountOperations(Work::kDecrypt, scheme, decryptions);

  const uint8_t* next = secrets.data();
  for (const batching::Slice& slice : batch) {
    StoredKeyPart& part = PartOf(slice);
    if (!part.failure_.ok()) continue;
    part.Deliver(slice, {next, slice.count * secret_bytes});
    next += slice.count * secret_bytes;
  }
}

void StoredKeyPart::Deliver(const batching::Slice& slice, ByteView secrets) {
  const size_t secret_bytes = key_->scheme->info().secret_bytes;
  if (work_ == Work::kDecapsulate) {
    uint8_t* const out = outputs_->data() + slice.begin * secret_bytes;
    std::memcpy(out, secrets.data(), secrets.size());
    for (size_t i = 0; i < slice.count; ++i) {
      entries_[slice.begin + i].item->output = {out + i * secret_bytes, secret_bytes};
    }
  } else {
    for (size_t i = 0; i < slice.count; ++i) {
      const auto& [message, offset] = messages_[slice.begin + i];
      const MutableByteView plaintext(outputs_->data() + offset, message.body.size());
      Item& item = *entries_[slice.begin + i].item;
      item.error = OpenMessage(message, secrets.subspan(i * secret_bytes, secret_bytes), plaintext);
      if (item.error.ok()) item.output = plaintext;
    }
  }
  if ((delivered_ += slice.count) == items) prepared_.reset();
}

EphemeralKeyPart::EphemeralKeyPart(Backend& backend, const Scheme& scheme)
    : backend_(backend), scheme_(scheme) {
  lane = {&scheme, kEphemeralKeyLane};
}

void EphemeralKeyPart::Add(Item& item, const KeyToken& token, ByteView ciphertext) {
  entries_.push_back({&item, token, ciphertext});
  ++items;
  bytes += MemoryFor(1, scheme_.info().secret_bytes);
}

void EphemeralKeyPart::Run(std::span<const batching::Slice> batch) {
  Entry& entry = entries_[batch.front().begin];  // The lane's width is 1.
  entry.item->error = Decapsulate(entry);
  entry.item->output = entry.secret;
}

absl::Status EphemeralKeyPart::Decapsulate(Entry& entry) const {
  const batching::Time start = batching::Now();
  ASSIGN_OR_RETURN(const SecretBytes private_key, backend_.issued_keys->Spend(entry.token, start));
  ASSIGN_OR_RETURN(const auto prepared, scheme_.Prepare(private_key, backend_.isa));
  entry.secret.resize(scheme_.info().secret_bytes);
  prepared->Decapsulate({&entry.ciphertext, 1}, entry.secret);
  backend_.metrics->ObserveDecapsulation(1, batching::Now() - start);
  backend_.metrics->CountOperations(Work::kDecapsulate, scheme_, 1);
  return absl::OkStatus();
}

}  // namespace pqbatch
