// The calls of the service, by method.
#pragma once

#include <memory>

#include "server/calls/call.h"

namespace pqbatch {

std::unique_ptr<Call> NewDecapsulateCall(const CallContext& context);
std::unique_ptr<Call> NewDecryptCall(const CallContext& context);
std::unique_ptr<Call> NewPublicKeyCall(const CallContext& context);
std::unique_ptr<Call> NewListKeysCall(const CallContext& context);
std::unique_ptr<Call> NewEphemeralKeysCall(const CallContext& context);

inline std::unique_ptr<Call> NewCall(const CallContext& context) {
  switch (context.method) {
    case Method::kDecapsulate:
    case Method::kBatchDecapsulate:
    case Method::kStreamDecapsulate:
      return NewDecapsulateCall(context);
    case Method::kDecrypt:
    case Method::kBatchDecrypt:
      return NewDecryptCall(context);
    case Method::kEncapsulate:
    case Method::kEncrypt:
    case Method::kGetPublicKey:
      return NewPublicKeyCall(context);
    case Method::kListKeys:
      return NewListKeysCall(context);
    case Method::kGenerateEphemeralKeys:
      return NewEphemeralKeysCall(context);
  }
  return nullptr;
}

}  // namespace pqbatch
