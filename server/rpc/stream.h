// StreamDecapsulate: each request of a stream is a Call.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <mutex>
#include <set>

#include "server/calls/backend.h"

namespace pqbatch {

// The open streams of one listener. Thread-safe.
class Streams {
 public:
  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* Open(
      Backend& backend, grpc::CallbackServerContext& context, Caller caller);

  // Each stream answers what it has accepted and ends UNAVAILABLE. Close the gate first.
  void Drain();

 private:
  class Stream;

  std::mutex mutex_;
  std::set<Stream*> open_;
};

}  // namespace pqbatch
