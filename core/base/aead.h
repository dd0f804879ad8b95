// Authenticated encryption, by libsodium, under a key that is used once. aes_gcm.h has AES-GCM.
//
// Plaintext and body have equal sizes. Keys and plaintexts are secret; bodies, tags and whether a
// tag was right are public. An Open function writes nothing unless it returns true.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch {

inline constexpr size_t kTagBytes = 16;
inline constexpr size_t kNonceBytes = 12;
inline constexpr uint8_t kZeroNonce[kNonceBytes] = {};

// A key that seals one message: a second would reveal both, and allow forgeries. It cannot be
// copied, and sealing consumes it. Using one that was moved from aborts.
class OneTimeKey {
 public:
  explicit OneTimeKey(SecretBytes&& bytes) : bytes_(std::move(bytes)) {}
  OneTimeKey(OneTimeKey&&) = default;
  OneTimeKey& operator=(OneTimeKey&&) = delete;

  ByteView bytes() const;

 private:
  SecretBytes bytes_;
};

// ChaCha20-Poly1305 (RFC 8439).
inline constexpr size_t kChaChaKeyBytes = 32;
void ChaChaSeal(OneTimeKey key, ByteView associated_data, ByteView plaintext, MutableByteView body,
                MutableByteView tag, ByteView nonce = kZeroNonce);
[[nodiscard]] bool ChaChaOpen(ByteView key, ByteView associated_data, ByteView body, ByteView tag,
                              MutableByteView plaintext, ByteView nonce = kZeroNonce);

// Salsa20 under the first half of a 64-byte key, then Poly1305 of the body under the second.
void SalsaSeal(OneTimeKey key, ByteView plaintext, MutableByteView body, MutableByteView tag);
[[nodiscard]] bool SalsaOpen(ByteView key, ByteView body, ByteView tag, MutableByteView plaintext);

}  // namespace pqbatch
