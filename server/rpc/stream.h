// The streaming reactor: each request of a stream is a Call.
#pragma once

#include <grpcpp/server_context.h>

#include <set>

#include "server/call/backend.h"
#include "server/call/methods.h"
#include "server/rpc/grpc_internals.h"
#include "server/rpc/outbox.h"
#include "util/mutex.h"

namespace pqbatch {

// The open streams of one listener. Thread-safe.
class Streams {
 public:
  Streams(Backend& backend, Outbox& outbox) : backend_(backend), outbox_(outbox) {}

  RawStreamReactor* Open(const Method& method, grpc::CallbackServerContext& context, Caller caller);

  // Each stream answers what it has accepted and ends UNAVAILABLE. Close the gate first.
  void Drain();

 private:
  class Stream;

  Backend& backend_;
  Outbox& outbox_;
  Mutex mutex_;
  std::set<Stream*> open_ GUARDED_BY(mutex_);
};

}  // namespace pqbatch
