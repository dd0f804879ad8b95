// Comparing a key's fingerprint with one that a user gives.
#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace pqbatch {

// `actual` is in lower-case hex. `given` may have either case, and colons between its bytes.
// INVALID_ARGUMENT if it is malformed, and FAILED_PRECONDITION if it is another.
absl::Status CheckFingerprint(std::string_view actual, std::string_view given);

}  // namespace pqbatch
