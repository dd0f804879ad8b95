// Bech32 (BIP 173) with no limit on length, as age writes keys. The prefix and the length are
// public, and the bytes secret. The text has the prefix's letter case.
#pragma once

#include <optional>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch::cli {

// The prefix, "1", the digits and the checksum.
SecretBytes EncodeBech32(std::string_view prefix, ByteView bytes);

// None unless `text` is just what EncodeBech32 gives for this prefix and some bytes.
std::optional<SecretBytes> DecodeBech32(std::string_view prefix, ByteView text);

}  // namespace pqbatch::cli
