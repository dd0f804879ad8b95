// Decapsulating and decrypting, singly or in batches.
#include <absl/strings/str_cat.h>

#include <map>

#include "core/base/status.h"
#include "server/calls/calls.h"
#include "server/calls/private_key_parts.h"

namespace pqbatch {
namespace {

// A call whose items succeed or fail one by one.
class ItemCall : public QueuedCall {
 public:
  using QueuedCall::QueuedCall;

 protected:
  StoredKeyPart& PartFor(const StoredKeyPtr& key, Work work, size_t expected_items) {
    StoredKeyPart*& part = has_one_key_ ? only_part_ : stored_parts_[key.get()];
    if (part == nullptr) part = &AddPart<StoredKeyPart>(backend(), key, work, expected_items);
    return *part;
  }

  std::shared_ptr<const KeySet> keys_;  // It keeps the ids of items_ alive.
  PerItem<Item> items_;
  bool has_one_key_ = false;  // If so, a fault of that key fails the whole call.

 private:
  std::span<const Item> items() const override { return items_; }

  void Complete() override {
    if (context_.method == Method::kDecapsulate || context_.method == Method::kDecrypt) {
      const Item& item = items_.front();
      return Answer(item.error, item.error.ok() ? EncodeOutput(item.output) : Reply());
    }
    if (only_part_ != nullptr && !only_part_->failure().ok()) {
      return Answer(absl::Status(only_part_->failure()));  // A copy, to outlive the call.
    }
    Answer(absl::OkStatus(), EncodeItems(items_));
  }

  StoredKeyPart* only_part_ = nullptr;
  std::map<const StoredKey*, StoredKeyPart*> stored_parts_;  // Unless has_one_key_.
};

class DecapsulateCall final : public ItemCall {
 public:
  using ItemCall::ItemCall;

 private:
  absl::Status Begin() override {
    keys_ = backend().key_ring->Snapshot();
    if (!request_.key_ids.empty()) {
      RETURN_IF_ERROR(AddWithOwnKeys());
    } else if (IsEphemeralId(request_.key_id)) {
      RETURN_IF_ERROR(AddWithEphemeralKey());
    } else {
      RETURN_IF_ERROR(AddWithStoredKey());
    }
    return Submit();
  }

  // The common case, and so the loop that is kept lean.
  absl::Status AddWithStoredKey() {
    ASSIGN_OR_RETURN(const StoredKeyPtr key, FindStored(request_.key_id));
    has_one_key_ = true;
    items_.resize(request_.inputs.size());
    StoredKeyPart* part = nullptr;
    for (size_t i = 0; i < items_.size(); ++i) {
      Item& item = items_[i];
      item.key_id = key->id;
      if (absl::Status fault = key->scheme->CheckCiphertext(request_.inputs[i]); !fault.ok()) {
        item.error = std::move(fault);
        continue;
      }
      if (part == nullptr) part = &PartFor(key, Work::kDecapsulate, items_.size());
      part->Add(item, request_.inputs[i]);
    }
    return absl::OkStatus();
  }

  absl::Status AddWithEphemeralKey() {
    ASSIGN_OR_RETURN(const IssuedKeys::Found key, FindEphemeral(request_.key_id));
    items_.resize(request_.inputs.size(), {kEphemeralAuditId, {}, {}});
    for (size_t i = 0; i < items_.size(); ++i) items_[i].error = AddEphemeral(i, key);
    return absl::OkStatus();
  }

  absl::Status AddWithOwnKeys() {
    if (!request_.key_id.empty()) {
      return absl::InvalidArgumentError("both key_id and key_ids are set; set only one of them");
    }
    if (request_.key_ids.size() != request_.inputs.size()) {
      return absl::InvalidArgumentError(
          absl::StrCat("there are ", request_.key_ids.size(), " key_ids for ",
                       request_.inputs.size(), " ciphertexts; give one for each, or one key_id"));
    }
    items_.resize(request_.inputs.size());
    for (size_t i = 0; i < items_.size(); ++i) items_[i].error = AddWithOwnKey(i);
    return absl::OkStatus();
  }

  absl::Status AddWithOwnKey(size_t index) {
    const std::string_view id = AsText(request_.key_ids[index]);
    Item& item = items_[index];
    if (IsEphemeralId(id)) {
      item.key_id = kEphemeralAuditId;
      ASSIGN_OR_RETURN(const IssuedKeys::Found key, FindEphemeral(id));
      return AddEphemeral(index, key);
    }
    item.key_id = id;
    ASSIGN_OR_RETURN(const StoredKeyPtr key, FindStored(id));
    RETURN_IF_ERROR(key->scheme->CheckCiphertext(request_.inputs[index]));
    PartFor(key, Work::kDecapsulate, 1).Add(item, request_.inputs[index]);
    return absl::OkStatus();
  }

  absl::Status AddEphemeral(size_t index, const IssuedKeys::Found& key) {
    RETURN_IF_ERROR(key.scheme->CheckCiphertext(request_.inputs[index]));
    EphemeralKeyPart*& part = ephemeral_parts_[key.scheme];
    if (part == nullptr) part = &AddPart<EphemeralKeyPart>(backend(), *key.scheme);
    part->Add(items_[index], key.token, request_.inputs[index]);
    return absl::OkStatus();
  }

  absl::StatusOr<StoredKeyPtr> FindStored(std::string_view id) const {
    RETURN_IF_ERROR(Authorize(Operation::kDecapsulate, id));
    return keys_->Find(id, request_.fingerprint);
  }

  absl::StatusOr<IssuedKeys::Found> FindEphemeral(std::string_view id) const {
    RETURN_IF_ERROR(AuthorizeEphemeralKeys());
    return backend().issued_keys->Find(id, context_.caller.identity(), request_.fingerprint,
                                       batching::Now());
  }

  std::map<const Scheme*, EphemeralKeyPart*> ephemeral_parts_;
};

class DecryptCall final : public ItemCall {
 public:
  using ItemCall::ItemCall;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(Authorize(Operation::kDecrypt, request_.key_id));
    const size_t count = request_.inputs.size();
    if (!request_.associated_data.empty() && request_.associated_data.size() != count) {
      return absl::InvalidArgumentError(absl::StrCat("there are ", request_.associated_data.size(),
                                                     " associated_data for ", count,
                                                     " messages; give one for each, or none"));
    }
    keys_ = backend().key_ring->Snapshot();
    StoredKeyPtr key;
    has_one_key_ = !IsKeyName(request_.key_id);
    if (has_one_key_) {
      ASSIGN_OR_RETURN(key, keys_->Find(request_.key_id));
    } else {
      RETURN_IF_ERROR(CheckNameExists());
    }
    items_.resize(count, {request_.key_id, {}, {}});
    for (size_t i = 0; i < count; ++i) items_[i].error = Add(i, key);
    return Submit();
  }

  absl::Status CheckNameExists() const {
    const auto versions = keys_->EntriesAfter({std::string(request_.key_id), 0});
    if (!versions.empty() && versions.front().id.name == request_.key_id) return absl::OkStatus();
    return keys_->FindOrPrimary(request_.key_id).status();
  }

  // Under a bare name `key` is null, and each message says which version it is for.
  absl::Status Add(size_t index, StoredKeyPtr key) {
    const ByteView bytes = request_.inputs[index];
    if (key == nullptr) {
      ASSIGN_OR_RETURN(key, keys_->FindForMessage(request_.key_id, bytes));
    }
    items_[index].key_id = key->id;
    const ByteView associated_data =
        request_.associated_data.empty() ? ByteView() : request_.associated_data[index];
    ASSIGN_OR_RETURN(const ParsedMessage message,
                     ParseMessage(*key->scheme, key->id, bytes, associated_data));
    PartFor(key, Work::kDecrypt, has_one_key_ ? items_.size() : 1).Add(items_[index], message);
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Call> NewDecapsulateCall(const CallContext& context) {
  return std::make_unique<DecapsulateCall>(context);
}

std::unique_ptr<Call> NewDecryptCall(const CallContext& context) {
  return std::make_unique<DecryptCall>(context);
}

}  // namespace pqbatch
