// Every use of gRPC's internal and experimental interfaces, so that an upgrade has one place to
// look.
#pragma once

#include <absl/status/status.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "server/rpc/tls_files.h"

namespace pqbatch {

using RawStreamReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// A service whose methods are added at run time, and take and return bytes. gRPC's public way to
// that, the generic service, makes a stream of every call, and hides the methods from reflection.
class RawService : public grpc::Service {
 public:
  // The handler may empty the request, for which gRPC has no more use.
  using Unary = std::function<grpc::ServerUnaryReactor*(
      grpc::CallbackServerContext&, grpc::ByteBuffer& request, grpc::ByteBuffer& response)>;
  using Stream = std::function<RawStreamReactor*(grpc::CallbackServerContext&)>;

  // A path is /SERVICE/METHOD.
  void AddUnary(std::string path, Unary handler);
  void AddStream(std::string path, Stream handler);

 private:
  void Add(std::string path, grpc::internal::RpcMethod::RpcType type,
           grpc::internal::MethodHandler* handler);

  std::list<std::string> paths_;  // gRPC keeps pointers to them.
};

// For a reactor whose reactions never block, so that gRPC need not hand them to another thread.
class InlineUnaryReactor : public grpc::ServerUnaryReactor {
  bool InternalInlineable() final { return true; }
};

// Cancels a call with a status of our choice, even after its context is gone.
class Canceller {
 public:
  explicit Canceller(grpc::CallbackServerContext& context);
  void Cancel(const absl::Status& status) const;

 private:
  std::unique_ptr<grpc_call, void (*)(grpc_call*)> call_;
};

// Returns the way to give the builder's server a connection that we accepted ourselves.
std::function<void(int listener, int connection)> AddEntrance(
    grpc::ServerBuilder& builder, std::shared_ptr<grpc::ServerCredentials> credentials);

// Each handshake uses what `files`, which outlives the server, holds at that moment.
std::shared_ptr<grpc::ServerCredentials> ReloadingTlsCredentials(const TlsFiles& files);

}  // namespace pqbatch
