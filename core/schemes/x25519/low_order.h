#pragma once

#include <absl/status/status.h>
#include <absl/strings/str_format.h>

#include "core/base/bytes.h"
#include "core/math/curve25519/x25519.h"

namespace pqbatch {

// Fails if X25519 would give all zeros for the public point at the end of `bytes`, which `what`
// names. That does not depend on the scalar, so the error says nothing about any private key.
inline absl::Status RefuseLowOrder(const char* what, ByteView bytes) {
  if (!curve25519::HasLowOrder(bytes.last(curve25519::kBytes))) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("the %s has an X25519 point of low order, whose secret anyone can compute; "
                      "it is blank, damaged or forged, so get it again from its maker",
                      what));
}

}  // namespace pqbatch
