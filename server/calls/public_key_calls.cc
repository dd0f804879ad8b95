// Encapsulate, Encrypt and GetPublicKey.
#include <functional>
#include <utility>

#include "core/base/status.h"
#include "core/envelopes/message.h"
#include "server/calls/calls.h"
#include "server/calls/queued_call.h"

namespace pqbatch {
namespace {

// Makes one reply from a key's public half, on a worker.
class PublicKeyPart final : public CallPart {
 public:
  using Compute = std::function<absl::StatusOr<Reply>(ByteView public_key)>;

  PublicKeyPart(Backend& backend, StoredKeyPtr key, size_t reply_bytes, Compute compute)
      : backend_(backend), key_(std::move(key)), compute_(std::move(compute)) {
    lane = {key_.get(), kPublicKeyLane};
    items = 1;
    bytes = reply_bytes;
  }

  void Load() override {
    backend_.key_ring->GetPublicKey(key_, [this](auto public_key) {
      public_key_ = std::move(public_key);
      backend_.batcher->Start(*this);
    });
  }

  void Run(std::span<const batching::Slice> /*batch*/) override {
    const auto public_key = std::move(public_key_);
    result = public_key.ok() ? compute_(**public_key) : public_key.status();
  }

  absl::StatusOr<Reply> result;

 private:
  Backend& backend_;
  const StoredKeyPtr key_;
  const Compute compute_;
  absl::StatusOr<KeyRing::PublicKeyPtr> public_key_;
};

class PublicKeyCall final : public QueuedCall {
 public:
  using QueuedCall::QueuedCall;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(Authorize(operation(), request_.key_id));
    ASSIGN_OR_RETURN(key_, backend().key_ring->Snapshot()->FindOrPrimary(request_.key_id));
    item_.key_id = key_->id;
    const SchemeInfo& info = key_->scheme->info();
    size_t reply_bytes = info.ciphertext_bytes;
    if (operation() == Operation::kGetPublicKey) reply_bytes = info.public_key_bytes;
    if (operation() == Operation::kEncrypt) {
      RETURN_IF_ERROR(CheckPlaintext(*key_->scheme, plaintext().size(), associated_data()));
      reply_bytes += plaintext().size();
    }
    part_ = &AddPart<PublicKeyPart>(backend(), key_, reply_bytes,
                                    [this](ByteView public_key) { return Compute(public_key); });
    return Submit();
  }

  absl::StatusOr<Reply> Compute(ByteView public_key) const {
    if (operation() == Operation::kGetPublicKey) return EncodePublicKey(*key_, public_key);
    const Scheme& scheme = *key_->scheme;
    ASSIGN_OR_RETURN(const Encapsulation fresh, scheme.Encapsulate(public_key, backend().isa));
    if (operation() == Operation::kEncapsulate) {
      backend().metrics->CountOperations(Work::kEncapsulate, scheme, 1);
      return EncodeEncapsulation(key_->id, fresh);
    }
    ASSIGN_OR_RETURN(const Bytes message,
                     SealMessage(scheme, key_->id, fresh, plaintext(), associated_data()));
    backend().metrics->CountOperations(Work::kEncrypt, scheme, 1);
    return EncodeMessage(key_->id, message);
  }

  void Complete() override {
    if (!part_->result.ok()) return Answer(part_->result.status());
    Answer(absl::OkStatus(), *std::move(part_->result));
  }

  std::span<const Item> items() const override { return {&item_, key_ == nullptr ? 0U : 1U}; }

  Operation operation() const {
    if (context_.method == Method::kGetPublicKey) return Operation::kGetPublicKey;
    return context_.method == Method::kEncrypt ? Operation::kEncrypt : Operation::kEncapsulate;
  }
  ByteView plaintext() const { return request_.inputs.front(); }
  ByteView associated_data() const {
    return request_.associated_data.empty() ? ByteView() : request_.associated_data.front();
  }

  StoredKeyPtr key_;
  Item item_;
  PublicKeyPart* part_ = nullptr;
};

}  // namespace

std::unique_ptr<Call> NewPublicKeyCall(const CallContext& context) {
  return std::make_unique<PublicKeyCall>(context);
}

}  // namespace pqbatch
