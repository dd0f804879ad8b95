// What is computed from a stored key. Each result is checked, because a damaged key would otherwise
// give plausible secrets for ever. Every error is DATA_LOSS.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "core/base/bytes.h"
#include "core/schemes/scheme.h"
#include "keystore/key_set.h"

namespace pqbatch {

// Checked by Scheme::CheckRoundTrip, in a few milliseconds. Where damage can hide from that, it
// first does all that RebuildPublicKey does.
absl::StatusOr<std::unique_ptr<PreparedKey>> PrepareStoredKey(const StoredKey& key, Isa isa);

// Checked against both stored hashes. Takes up to a few hundred milliseconds.
absl::StatusOr<Bytes> RebuildPublicKey(const StoredKey& key, Isa isa);

}  // namespace pqbatch
