#include "server/rpc/service.h"

#include <utility>

#include "pqbatch/v1/kem.grpc.pb.h"
#include "server/calls/calls.h"
#include "server/rpc/convert.h"
#include "server/rpc/stream.h"

namespace pqbatch {
namespace {

using Context = grpc::CallbackServerContext;
using grpc::ByteBuffer;

class UnaryCall final : public grpc::ServerUnaryReactor, private Responder {
 public:
  UnaryCall(Backend& backend, Method method, Caller caller, const Context& context,
            ByteBuffer& request, ByteBuffer& response)
      : caller_(std::move(caller)),
        request_(Flatten(request)),
        response_(response),
        call_(NewCall({backend, method, caller_, DeadlineOf(context), *this})) {}

  void Start() { call_->Start(View(request_)); }

 private:
  void Respond(const absl::Status& status, Reply reply) override {
    const grpc::Slice slice = ToSlice(std::move(reply));
    ByteBuffer(&slice, 1).Swap(&response_);
    Finish(ToGrpc(status));
  }

  void OnCancel() override { call_->Cancel(); }
  void OnDone() override { delete this; }

  // Neither of those blocks, so gRPC need not hand them to another thread.
  bool InternalInlineable() override { return true; }

  const Caller caller_;
  const grpc::Slice request_;
  ByteBuffer& response_;
  const std::unique_ptr<Call> call_;
};

// Every method takes and returns bytes: see server/calls/wire.h.
using Kem = v1::KemService;
using RawService = Kem::WithRawCallbackMethod_Decapsulate<
    Kem::WithRawCallbackMethod_BatchDecapsulate<Kem::WithRawCallbackMethod_StreamDecapsulate<
        Kem::WithRawCallbackMethod_Decrypt<Kem::WithRawCallbackMethod_BatchDecrypt<
            Kem::WithRawCallbackMethod_Encapsulate<Kem::WithRawCallbackMethod_Encrypt<
                Kem::WithRawCallbackMethod_GetPublicKey<Kem::WithRawCallbackMethod_ListKeys<
                    Kem::WithRawCallbackMethod_GenerateEphemeralKeys<Kem::Service>>>>>>>>>>;

class Service final : public RawService {
 public:
  Service(Backend& backend, Streams& streams, Identification identification)
      : backend_(backend), streams_(streams), identification_(identification) {}

 private:
  using Unary = grpc::ServerUnaryReactor*;

  Unary Decapsulate(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kDecapsulate, context, in, out);
  }
  Unary BatchDecapsulate(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kBatchDecapsulate, context, in, out);
  }
  Unary Decrypt(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kDecrypt, context, in, out);
  }
  Unary BatchDecrypt(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kBatchDecrypt, context, in, out);
  }
  Unary Encapsulate(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kEncapsulate, context, in, out);
  }
  Unary Encrypt(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kEncrypt, context, in, out);
  }
  Unary GetPublicKey(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kGetPublicKey, context, in, out);
  }
  Unary ListKeys(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kListKeys, context, in, out);
  }
  Unary GenerateEphemeralKeys(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Start(Method::kGenerateEphemeralKeys, context, in, out);
  }
  grpc::ServerBidiReactor<ByteBuffer, ByteBuffer>* StreamDecapsulate(Context* context) override {
    return streams_.Open(backend_, *context, Identify(*context, identification_));
  }

  Unary Start(Method method, Context* context, const ByteBuffer* in, ByteBuffer* out) {
    // gRPC has no more use for the request, which would otherwise be held twice.
    auto* const call = new UnaryCall(backend_, method, Identify(*context, identification_),
                                     *context, const_cast<ByteBuffer&>(*in), *out);
    call->Start();
    return call;
  }

  Backend& backend_;
  Streams& streams_;
  const Identification identification_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewKemService(Backend& backend, Streams& streams,
                                             Identification identification) {
  return std::make_unique<Service>(backend, streams, identification);
}

}  // namespace pqbatch
