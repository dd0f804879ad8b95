// Says what a file of the wrong size probably is. A size only ever explains: it selects no scheme.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "core/base/bytes.h"
#include "core/schemes/scheme.h"

namespace pqbatch::cli {

enum class Item { kPrivateKey, kPublicKey, kCiphertext, kSeed };

// Names the size found, the size expected and the likely cause. `form` is what `bytes` were decoded
// from, or empty.
absl::Status SizeError(Item item, const Scheme& scheme, ByteView bytes, const std::string& form);

}  // namespace pqbatch::cli
