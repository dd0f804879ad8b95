#include "server/calls/messages.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "pqbatch/v1/kem.pb.h"
#include "server/calls/wire.h"

namespace pqbatch {
namespace {

// Which field number holds each member of Request, or 0.
struct Layout {
  int key_id = 0;
  int key_ids = 0;
  int fingerprint = 0;
  int inputs = 0;
  int associated_data = 0;
  int scheme = 0;
  int page_token = 0;
  int count = 0;
  bool is_batch = false;
};

Layout LayoutOf(Method method) {
  switch (method) {
    case Method::kDecapsulate: {
      using M = v1::DecapsulateRequest;
      return {.key_id = M::kKeyIdFieldNumber,
              .fingerprint = M::kFingerprintFieldNumber,
              .inputs = M::kCiphertextFieldNumber};
    }
    case Method::kBatchDecapsulate:
    case Method::kStreamDecapsulate: {
      using M = v1::BatchDecapsulateRequest;
      return {.key_id = M::kKeyIdFieldNumber,
              .key_ids = M::kKeyIdsFieldNumber,
              .fingerprint = M::kFingerprintFieldNumber,
              .inputs = M::kCiphertextsFieldNumber,
              .is_batch = true};
    }
    case Method::kDecrypt: {
      using M = v1::DecryptRequest;
      return {.key_id = M::kKeyIdFieldNumber,
              .inputs = M::kMessageFieldNumber,
              .associated_data = M::kAssociatedDataFieldNumber};
    }
    case Method::kBatchDecrypt: {
      using M = v1::BatchDecryptRequest;
      return {.key_id = M::kKeyIdFieldNumber,
              .inputs = M::kMessagesFieldNumber,
              .associated_data = M::kAssociatedDataFieldNumber,
              .is_batch = true};
    }
    case Method::kEncapsulate:
      return {.key_id = v1::EncapsulateRequest::kKeyIdFieldNumber};
    case Method::kEncrypt: {
      using M = v1::EncryptRequest;
      return {.key_id = M::kKeyIdFieldNumber,
              .inputs = M::kPlaintextFieldNumber,
              .associated_data = M::kAssociatedDataFieldNumber};
    }
    case Method::kGetPublicKey:
      return {.key_id = v1::GetPublicKeyRequest::kKeyIdFieldNumber};
    case Method::kListKeys: {
      using M = v1::ListKeysRequest;
      return {.page_token = M::kPageTokenFieldNumber, .count = M::kPageSizeFieldNumber};
    }
    case Method::kGenerateEphemeralKeys: {
      using M = v1::GenerateEphemeralKeysRequest;
      return {.scheme = M::kSchemeFieldNumber, .count = M::kCountFieldNumber};
    }
  }
  return {};
}

absl::Status Malformed() {
  return absl::InvalidArgumentError(
      "the request is not a valid protobuf message; generate the client from kem.proto");
}

template <typename Encoder>
void AddError(Encoder& out, int field, const absl::Status& status) {
  out.Message(field, [&](auto& error) {
    error.Number(v1::Error::kCodeFieldNumber, status.raw_code());
    error.Text(v1::Error::kMessageFieldNumber, {status.message().data(), status.message().size()});
  });
}

template <typename Encoder>
void AddTime(Encoder& out, int field, absl::Time time) {
  using M = google::protobuf::Timestamp;
  const timespec parts = absl::ToTimespec(time);
  out.Message(field, [&](auto& stamp) {
    stamp.Number(M::kSecondsFieldNumber, parts.tv_sec);
    stamp.Number(M::kNanosFieldNumber, parts.tv_nsec);
  });
}

v1::Key::State StateOf(const KeyEntry& entry) {
  if (entry.state == KeyState::kEnabled) return v1::Key::ENABLED;
  return entry.state == KeyState::kDisabled ? v1::Key::DISABLED : v1::Key::DESTROYED;
}

constexpr int kOutputField = v1::DecapsulateResponse::kSharedSecretFieldNumber;
constexpr int kResultsField = v1::BatchDecapsulateResponse::kResultsFieldNumber;
constexpr int kResultOutputField = v1::DecapsulateResult::kSharedSecretFieldNumber;
constexpr int kResultErrorField = v1::DecapsulateResult::kErrorFieldNumber;
static_assert(kOutputField == v1::DecryptResponse::kPlaintextFieldNumber &&
              kResultsField == v1::BatchDecryptResponse::kResultsFieldNumber &&
              kResultOutputField == v1::DecryptResult::kPlaintextFieldNumber &&
              kResultErrorField == v1::DecryptResult::kErrorFieldNumber);

}  // namespace

absl::Status ParseRequest(Method method, ByteView bytes, Request& request) {
  const Layout layout = LayoutOf(method);
  request.bytes = bytes.size();
  if (!layout.is_batch && layout.inputs != 0) request.inputs.resize(1);
  if (layout.is_batch) request.inputs.reserve(std::min(bytes.size() / 64, kMaxItems));

  bool too_long = false;
  const auto add = [&](PerItem<ByteView>& list, ByteView value) {
    if (!layout.is_batch) list.clear();  // Of a singular field's values, the last counts.
    too_long |= list.size() == kMaxItems;
    if (!too_long) list.push_back(value);
  };
  const auto on_bytes = [&](int field, ByteView value) {
    if (field == layout.inputs) return add(request.inputs, value);
    if (field == layout.key_ids) return add(request.key_ids, value);
    if (field == layout.associated_data) return add(request.associated_data, value);
    if (field == layout.key_id) request.key_id = AsText(value);
    if (field == layout.fingerprint) request.fingerprint = AsText(value);
    if (field == layout.scheme) request.scheme = AsText(value);
    if (field == layout.page_token) request.page_token = AsText(value);
  };
  const auto on_number = [&](int field, uint64_t value) {
    if (field == layout.count) request.count = static_cast<int32_t>(value);
  };
  if (!wire::ReadFields(bytes, on_bytes, on_number)) return Malformed();
  if (too_long) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the call has more than ", kMaxItems, " items, which is the limit; split it into several"));
  }
  return absl::OkStatus();
}

absl::Status ParseStreamEnvelope(ByteView bytes, StreamEnvelope& envelope) {
  using M = v1::StreamDecapsulateRequest;
  int batches = 0;
  const auto on_bytes = [&](int field, ByteView value) {
    if (field != M::kBatchFieldNumber) return;
    envelope.batch = value;
    ++batches;
  };
  const auto on_number = [&](int field, uint64_t value) {
    if (field == M::kRequestIdFieldNumber) envelope.request_id = value;
  };
  if (!wire::ReadFields(bytes, on_bytes, on_number)) return Malformed();
  if (batches != 1) return absl::InvalidArgumentError("a stream's request must hold one batch");
  return absl::OkStatus();
}

Reply EncodeOutput(ByteView output) {
  return wire::Encode([&](auto& out) { out.Bytes(kOutputField, output); });
}

Reply EncodeItems(std::span<const Item> items) {
  return wire::Encode([&](auto& out) {
    for (const Item& item : items) {
      if (item.error.ok()) {
        out.Message(kResultsField,
                    [&](auto& result) { result.Bytes(kResultOutputField, item.output); });
      } else {
        out.Message(kResultsField,
                    [&](auto& result) { AddError(result, kResultErrorField, item.error); });
      }
    }
  });
}

Reply EncodeEncapsulation(std::string_view key_id, const Encapsulation& encapsulation) {
  using M = v1::EncapsulateResponse;
  return wire::Encode([&](auto& out) {
    out.Text(M::kKeyIdFieldNumber, key_id);
    out.Bytes(M::kCiphertextFieldNumber, encapsulation.ciphertext);
    out.Bytes(M::kSharedSecretFieldNumber, encapsulation.secret);
  });
}

Reply EncodeMessage(std::string_view key_id, ByteView message) {
  using M = v1::EncryptResponse;
  return wire::Encode([&](auto& out) {
    out.Text(M::kKeyIdFieldNumber, key_id);
    out.Bytes(M::kMessageFieldNumber, message);
  });
}

Reply EncodePublicKey(const StoredKey& key, ByteView public_key) {
  using M = v1::GetPublicKeyResponse;
  return wire::Encode([&](auto& out) {
    out.Text(M::kKeyIdFieldNumber, key.id);
    out.Text(M::kSchemeFieldNumber, key.scheme->name());
    out.Bytes(M::kPublicKeyFieldNumber, public_key);
    out.Text(M::kFingerprintFieldNumber, key.fingerprint);
  });
}

Reply EncodeKeyList(std::span<const KeyEntry* const> keys, std::string_view next_page_token) {
  using M = v1::ListKeysResponse;
  return wire::Encode([&](auto& out) {
    for (const KeyEntry* entry : keys) {
      out.Message(M::kKeysFieldNumber, [&](auto& key) {
        key.Text(v1::Key::kKeyIdFieldNumber, entry->id.ToString());
        key.Text(v1::Key::kSchemeFieldNumber, entry->scheme);
        key.Text(v1::Key::kFingerprintFieldNumber, entry->fingerprint);
        key.Number(v1::Key::kStateFieldNumber, StateOf(*entry));
        key.Number(v1::Key::kPrimaryFieldNumber, entry->primary);
        AddTime(key, v1::Key::kCreateTimeFieldNumber, entry->create_time);
      });
    }
    out.Text(M::kNextPageTokenFieldNumber, next_page_token);
  });
}

Reply EncodeEphemeralKeys(std::span<const EphemeralKeyReply> keys, absl::Time expiry,
                          std::string_view route) {
  using M = v1::GenerateEphemeralKeysResponse;
  return wire::Encode([&](auto& out) {
    for (const EphemeralKeyReply& entry : keys) {
      out.Message(M::kKeysFieldNumber, [&](auto& key) {
        key.Text(v1::EphemeralKey::kKeyIdFieldNumber, entry.key_id);
        key.Bytes(v1::EphemeralKey::kPublicKeyFieldNumber, entry.public_key);
        AddTime(key, v1::EphemeralKey::kExpireTimeFieldNumber, expiry);
      });
    }
    out.Text(M::kRouteFieldNumber, route);
  });
}

Reply EncodeStreamEnvelope(uint64_t request_id, const absl::Status& status, size_t batch_bytes) {
  using M = v1::StreamDecapsulateResponse;
  return wire::Encode([&](auto& out) {
    out.Number(M::kRequestIdFieldNumber, request_id);
    if (status.ok()) {
      out.Header(M::kBatchFieldNumber, batch_bytes);
    } else {
      AddError(out, M::kErrorFieldNumber, status);
    }
  });
}

}  // namespace pqbatch
