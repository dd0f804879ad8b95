// The operations as server/calls names them.
#pragma once

#include <array>

#include "server/access/policy.h"

namespace pqbatch {

enum class Operation {
  kDecapsulate,
  kDecrypt,
  kEncapsulate,
  kEncrypt,
  kGetPublicKey,
  kGenerateEphemeralKeys,
};

inline constexpr std::array<PolicyOperation, 6> kPolicyOperations = {{
    {"decapsulate", true},
    {"decrypt", true},
    {"encapsulate", true},
    {"encrypt", true},
    {"get_public_key", true},
    {"generate_ephemeral_keys", false},
}};

inline std::string OperationName(Operation operation) {
  return std::string(kPolicyOperations[static_cast<int>(operation)].name);
}

}  // namespace pqbatch
