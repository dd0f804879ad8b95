// Hashes of one message, by OpenSSL. The message is the concatenation of `parts`.
// core/simd/keccak.h hashes many messages at once.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "core/base/bytes.h"

namespace pqbatch {

using Digest256 = std::array<uint8_t, 32>;

Digest256 Sha256(std::initializer_list<ByteView> parts);
Digest256 Sha3_256(std::initializer_list<ByteView> parts);

// These write to the caller's memory, so that it can wipe a secret result.
void Sha512(std::initializer_list<ByteView> parts, std::span<uint8_t, 64> out);
void Shake256(std::initializer_list<ByteView> parts, MutableByteView out);

}  // namespace pqbatch
