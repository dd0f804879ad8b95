// What encrypt, decrypt, decapsulate and rewrap have in common: each turns items into others.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <span>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch::cli {

using Items = std::span<const ByteView>;
using Results = std::vector<absl::StatusOr<SecretBytes>>;  // One for each item.

// Gets at least one item, and may be called from several threads at once. An error in place of the
// results ends the command.
using Converter = std::function<absl::StatusOr<Results>(Items)>;

}  // namespace pqbatch::cli
