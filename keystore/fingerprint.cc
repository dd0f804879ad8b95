#include "keystore/fingerprint.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <string>

#include "util/log.h"

namespace pqbatch {

absl::Status CheckFingerprint(std::string_view actual, std::string_view given) {
  if (given == actual) return absl::OkStatus();
  std::string digits(given.substr(0, 2 * actual.size()));  // A caller's text may be long.
  std::erase(digits, ':');
  absl::AsciiStrToLower(&digits);
  if (given.size() > 2 * actual.size() || digits.size() != actual.size() ||
      !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the fingerprint %s is malformed; give the raw public key's SHA-256 as 64 hex digits",
        Quoted(given)));
  }
  if (digits == actual) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrFormat("the fingerprint is %s, not %s; either it is the wrong key, or that is the "
                      "hash of an X.509 or PEM file, where ours is of the raw public key",
                      std::string(actual), digits));
}

}  // namespace pqbatch
