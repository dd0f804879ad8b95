// RESOURCE_EXHAUSTED with a fixed word for its reason, so that a client can tell whether to retry.
#pragma once

#include <absl/status/status.h>
#include <absl/strings/cord.h>

#include <string>

namespace pqbatch {

// The trailer of a failed call, and the name of the status's payload.
inline constexpr char kReasonKey[] = "pqbatch-reason";

inline absl::Status Refusal(const char* reason, const std::string& message) {
  absl::Status status = absl::ResourceExhaustedError(message);
  status.SetPayload(kReasonKey, absl::Cord(reason));
  return status;
}

// Empty for any other status.
inline std::string ReasonOf(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

}  // namespace pqbatch
