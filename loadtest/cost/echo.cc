#include "loadtest/cost/echo.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <iostream>

#include "pqbatch/v1/kem.grpc.pb.h"

namespace pqbatch::cost {
namespace {

class Echo final : public v1::KemService::CallbackService {
  grpc::ServerUnaryReactor* Decapsulate(grpc::CallbackServerContext* context,
                                        const v1::DecapsulateRequest* request,
                                        v1::DecapsulateResponse* response) override {
    response->set_shared_secret(request->ciphertext().substr(0, 32));
    grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
};

}  // namespace

absl::Status ServeEcho() {
  Echo echo;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&echo)
                          .BuildAndStart();
  if (server == nullptr) return absl::UnavailableError("cannot listen on loopback");
  std::cerr << "listening on 127.0.0.1:" + std::to_string(port) + "\n";
  server->Wait();
  return absl::OkStatus();
}

}  // namespace pqbatch::cost
