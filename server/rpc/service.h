// KemService for one listener: a unary or a streaming reactor for each row of the methods' table.
#pragma once

#include "server/call/backend.h"
#include "server/rpc/grpc_internals.h"
#include "server/rpc/identity.h"
#include "server/rpc/outbox.h"
#include "server/rpc/stream.h"

namespace pqbatch {

class Service final : public RawService {
 public:
  // The backend outlives it.
  Service(Backend& backend, Identification identification);

  void CancelUnread(batching::Time time) { outbox_.CancelUnread(time); }
  void DrainStreams() { streams_.Drain(); }

 private:
  Outbox outbox_;
  Streams streams_;
};

}  // namespace pqbatch
