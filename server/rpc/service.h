#pragma once

#include <memory>

#include "server/calls/backend.h"
#include "server/rpc/identity.h"

namespace grpc {
class Service;
}

namespace pqbatch {

class Streams;

inline constexpr char kServiceName[] = "pqbatch.v1.KemService";

// KemService for one listener. The arguments outlive it.
std::unique_ptr<grpc::Service> NewKemService(Backend& backend, Streams& streams,
                                             Identification identification);

}  // namespace pqbatch
