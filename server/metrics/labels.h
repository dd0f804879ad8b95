// The closed sets from which labels come, so that no caller can invent one.
#pragma once

#include <absl/status/status.h>

#include <array>

namespace pqbatch {

enum class Method {
  kDecapsulate,
  kBatchDecapsulate,
  kStreamDecapsulate,
  kDecrypt,
  kBatchDecrypt,
  kEncapsulate,
  kEncrypt,
  kGetPublicKey,
  kListKeys,
  kGenerateEphemeralKeys,
};
inline constexpr std::array kMethodNames = {
    "Decapsulate", "BatchDecapsulate", "StreamDecapsulate", "Decrypt",  "BatchDecrypt",
    "Encapsulate", "Encrypt",          "GetPublicKey",      "ListKeys", "GenerateEphemeralKeys"};

enum class Work { kDecapsulate, kDecrypt, kEncapsulate, kEncrypt, kKeygen };
inline constexpr std::array kWorkNames = {"decapsulate", "decrypt", "encapsulate", "encrypt",
                                          "keygen"};

enum class DropReason { kCancelled, kExpired, kQueueFull };
inline constexpr std::array kDropReasonNames = {"cancelled", "expired", "queue_full"};

// In the order of absl::StatusCode, which is gRPC's.
inline constexpr std::array kCodeNames = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

inline const char* MethodName(Method method) { return kMethodNames[static_cast<int>(method)]; }
inline const char* CodeName(absl::StatusCode code) { return kCodeNames[static_cast<int>(code)]; }

}  // namespace pqbatch
