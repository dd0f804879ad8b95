// Authenticated encryption, by libsodium, under a key that is used once and so needs no nonce.
//
// Plaintext and body have equal sizes. Keys and plaintexts are secret; bodies, tags and whether a
// tag was right are public. An Open function writes nothing unless it returns true.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"

namespace pqbatch {

inline constexpr size_t kTagBytes = 16;

// ChaCha20-Poly1305 (RFC 8439) with a zero nonce.
inline constexpr size_t kChaChaKeyBytes = 32;
void ChaChaSeal(ByteView key, ByteView associated_data, ByteView plaintext, MutableByteView body,
                MutableByteView tag);
[[nodiscard]] bool ChaChaOpen(ByteView key, ByteView associated_data, ByteView body, ByteView tag,
                              MutableByteView plaintext);

// Salsa20 under the first half of a 64-byte key, then Poly1305 of the body under the second.
void SalsaSeal(ByteView key, ByteView plaintext, MutableByteView body, MutableByteView tag);
[[nodiscard]] bool SalsaOpen(ByteView key, ByteView body, ByteView tag, MutableByteView plaintext);

}  // namespace pqbatch
