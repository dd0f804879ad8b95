// age's post-quantum keys: a recipient is an X-Wing public key, and an identity its private key.
#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/schemes/scheme.h"

namespace pqbatch::cli {

enum class AgeKey { kRecipient, kIdentity };

// The scheme of both.
const Scheme& AgeScheme();

// One line.
SecretBytes EncodeAgeKey(AgeKey kind, ByteView key);

// The one key in a file of age's, where a line that starts with # is a comment. None if the file is
// not age's, and an error if it holds several keys or another kind.
absl::StatusOr<std::optional<SecretBytes>> DecodeAgeKey(AgeKey kind, ByteView file);

}  // namespace pqbatch::cli
