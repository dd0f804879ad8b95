#include "loadtest/cost/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include "pqbatch/v1/kem.pb.h"

namespace pqbatch::cost {
namespace {

std::string Path(const char* method) { return std::string("/pqbatch.v1.KemService/") + method; }

void Fill(const std::string& key_id, std::span<const Encapsulation> sent,
          v1::BatchDecapsulateRequest& request, v1::BatchDecapsulateResponse& response) {
  request.set_key_id(key_id);
  for (const Encapsulation& item : sent) {
    request.add_ciphertexts(item.ciphertext.data(), item.ciphertext.size());
    response.add_results()->set_shared_secret(item.secret.data(), item.secret.size());
  }
}

grpc::ByteBuffer RequestOf(const Exchange& exchange) {
  const grpc::Slice slice(exchange.request.data(), exchange.request.size(),
                          grpc::Slice::STATIC_SLICE);
  return {&slice, 1};
}

absl::Status Check(const Exchange& exchange, const grpc::Status& status,
                   const grpc::ByteBuffer& response) {
  if (!status.ok()) return absl::InternalError(exchange.method + ": " + status.error_message());
  if (exchange.response_bytes != 0 && response.Length() != exchange.response_bytes) {
    return absl::InternalError(exchange.method + " gave an answer of a wrong size");
  }
  if (exchange.response.empty()) return absl::OkStatus();
  grpc::Slice slice;
  response.DumpToSingleSlice(&slice);
  if (AsText({slice.begin(), slice.size()}) == exchange.response) return absl::OkStatus();
  return absl::InternalError(exchange.method + " gave a wrong answer");
}

// Waits for operations one at a time.
class Events {
 public:
  ~Events() {
    queue.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue.Next(&tag, &ok);) continue;
  }

  // The operation's tag, or null if it failed.
  void* Next() {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok ? tag : nullptr;
  }

  grpc::CompletionQueue queue;
};

}  // namespace

Exchange UnaryExchange(const std::string& key_id, const Encapsulation& sent) {
  v1::DecapsulateRequest request;
  request.set_key_id(key_id);
  request.set_ciphertext(sent.ciphertext.data(), sent.ciphertext.size());
  v1::DecapsulateResponse response;
  response.set_shared_secret(sent.secret.data(), sent.secret.size());
  return {Path("Decapsulate"), request.SerializeAsString(), response.SerializeAsString()};
}

Exchange BatchExchange(const std::string& key_id, std::span<const Encapsulation> sent) {
  v1::BatchDecapsulateRequest request;
  v1::BatchDecapsulateResponse response;
  Fill(key_id, sent, request, response);
  return {Path("BatchDecapsulate"), request.SerializeAsString(), response.SerializeAsString()};
}

Exchange SpreadExchange(std::span<const std::string> key_ids, std::span<const Encapsulation> sent) {
  v1::BatchDecapsulateRequest request;
  v1::BatchDecapsulateResponse response;
  Fill("", sent, request, response);
  for (const std::string& id : key_ids) request.add_key_ids(id);
  return {Path("BatchDecapsulate"), request.SerializeAsString(), response.SerializeAsString()};
}

Exchange StreamExchange(const std::string& key_id, const Encapsulation& sent) {
  v1::StreamDecapsulateRequest request;
  v1::StreamDecapsulateResponse response;
  request.set_request_id(1);
  response.set_request_id(1);
  Fill(key_id, {&sent, 1}, *request.mutable_batch(), *response.mutable_batch());
  return {Path("StreamDecapsulate"), request.SerializeAsString(), response.SerializeAsString()};
}

Exchange HpkeExchange(const std::string& key_id, std::span<const Bytes> messages,
                      ByteView plaintext) {
  v1::BatchDecryptRequest request;
  v1::BatchDecryptResponse response;
  request.set_key_id(key_id);
  request.mutable_hpke()->set_kdf_id(1);
  request.mutable_hpke()->set_aead_id(1);
  for (const Bytes& message : messages) {
    request.add_messages(message.data(), message.size());
    response.add_results()->set_plaintext(plaintext.data(), plaintext.size());
  }
  return {Path("BatchDecrypt"), request.SerializeAsString(), response.SerializeAsString()};
}

Exchange EncapsulateExchange(const std::string& key_id) {
  v1::EncapsulateRequest request;
  request.set_key_id(key_id);
  return {Path("Encapsulate"), request.SerializeAsString(), ""};
}

Exchange EncryptExchange(const std::string& key_id, size_t count) {
  const std::string plaintext(64, 'p');
  if (count == 1) {
    v1::EncryptRequest request;
    request.set_key_id(key_id);
    request.set_plaintext(plaintext);
    return {Path("Encrypt"), request.SerializeAsString(), ""};
  }
  v1::BatchEncryptRequest request;
  request.set_key_id(key_id);
  for (size_t i = 0; i < count; ++i) request.add_plaintexts(plaintext);
  return {Path("BatchEncrypt"), request.SerializeAsString(), ""};
}

Exchange KeysExchange(const std::string& scheme, size_t count) {
  v1::GenerateEphemeralKeysRequest request;
  request.set_scheme(scheme);
  request.set_count(count);
  return {Path("GenerateEphemeralKeys"), request.SerializeAsString(), ""};
}

Exchange HealthExchange() { return {"/grpc.health.v1.Health/Check", "", ""}; }

Client::Client(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  channel_ = grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status Client::Call(std::span<const Exchange> exchanges, size_t count,
                          size_t concurrency) const {
  struct Pending {
    const Exchange* exchange;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer response;
    grpc::Status status;
  };
  grpc::GenericStub stub(channel_);
  Events events;
  absl::Status result;
  for (size_t started = 0, ended = 0; ended < count; ++ended) {
    for (; started < count && started - ended < concurrency; ++started) {
      auto* const call = new Pending;
      call->exchange = &exchanges[started % exchanges.size()];
      call->reader = stub.PrepareUnaryCall(&call->context, call->exchange->method,
                                           RequestOf(*call->exchange), &events.queue);
      call->reader->StartCall();
      call->reader->Finish(&call->response, &call->status, call);
    }
    const std::unique_ptr<Pending> call(static_cast<Pending*>(events.Next()));
    result.Update(Check(*call->exchange, call->status, call->response));
  }
  return result;
}

absl::Status Client::Stream(const Exchange& exchange, size_t count, size_t concurrency) const {
  Events events;
  grpc::ClientContext context;
  grpc::ByteBuffer response;
  const auto stream =
      grpc::GenericStub(channel_).PrepareCall(&context, exchange.method, &events.queue);
  stream->StartCall(&context);
  bool open = events.Next() != nullptr;
  bool writing = false;
  bool reading = false;
  absl::Status result;
  size_t sent = 0;
  size_t received = 0;
  while (open && (received < count || writing)) {
    if (!writing && sent < count && sent - received < concurrency) {
      stream->Write(RequestOf(exchange), &writing);
      writing = true;
      ++sent;
    }
    if (!reading && received < count) {
      stream->Read(&response, &reading);
      reading = true;
    }
    bool* const finished = static_cast<bool*>(events.Next());
    open = finished != nullptr;
    if (open) *finished = false;
    if (finished == &reading) {
      result.Update(Check(exchange, grpc::Status::OK, response));
      ++received;
    }
  }
  grpc::Status status;
  context.TryCancel();
  stream->Finish(&status, &status);
  while (events.Next() != &status) continue;
  return open ? result : absl::InternalError("the stream broke: " + status.error_message());
}

}  // namespace pqbatch::cost
