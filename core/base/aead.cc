#include "core/base/aead.h"

#include <sodium.h>

#include <cstdlib>

#include "core/base/constant_time.h"
#include "core/base/secret.h"

namespace pqbatch {
namespace {

constexpr size_t kStackBytes = 4 << 10;  // Covers the cipher states that libsodium spills.

// Lets libsodium choose its vector code.
void StartSodium() {
  static const bool kStarted = sodium_init() >= 0;
  if (!kStarted) std::abort();
}

void Publish(ByteView body, ByteView tag) {
  // Public: they are the ciphertext.
  Declassify(body.data(), body.size());
  Declassify(tag.data(), tag.size());
}

// Public: the caller is told whether a message is authentic.
bool Authentic(int verdict) { return Declassified(verdict) == 0; }

// libsodium takes no null pointer, which an empty span may hold.
const uint8_t* Start(ByteView bytes) { return bytes.empty() ? kZeroNonce : bytes.data(); }

void SalsaXor(ByteView key, ByteView in, MutableByteView out) {
  if (in.empty()) return;
  crypto_stream_salsa20_xor(out.data(), in.data(), in.size(), kZeroNonce, key.data());
}

const uint8_t* Poly1305Key(ByteView key) { return &key[crypto_stream_salsa20_KEYBYTES]; }

}  // namespace

ByteView OneTimeKey::bytes() const {
  if (bytes_.empty()) std::abort();
  return bytes_;
}

void ChaChaSeal(OneTimeKey key, ByteView associated_data, ByteView plaintext, MutableByteView body,
                MutableByteView tag, ByteView nonce) {
  StartSodium();
  const StackWiper wiper(kStackBytes);
  crypto_aead_chacha20poly1305_ietf_encrypt_detached(
      body.empty() ? tag.data() : body.data(), tag.data(), nullptr, Start(plaintext),
      plaintext.size(), Start(associated_data), associated_data.size(), nullptr, nonce.data(),
      key.bytes().data());
  Publish(body, tag);
}

bool ChaChaOpen(ByteView key, ByteView associated_data, ByteView body, ByteView tag,
                MutableByteView plaintext, ByteView nonce) {
  StartSodium();
  const StackWiper wiper(kStackBytes);
  // Given no output, libsodium only verifies, and leaves the branch on the verdict to us.
  if (!Authentic(crypto_aead_chacha20poly1305_ietf_decrypt_detached(
          nullptr, nullptr, Start(body), body.size(), tag.data(), Start(associated_data),
          associated_data.size(), nonce.data(), key.data()))) {
    return false;
  }
  if (body.empty()) return true;
  constexpr uint32_t kFirstBlock = 1;  // Block 0 keyed Poly1305.
  crypto_stream_chacha20_ietf_xor_ic(plaintext.data(), body.data(), body.size(), nonce.data(),
                                     kFirstBlock, key.data());
  return true;
}

void SalsaSeal(OneTimeKey key, ByteView plaintext, MutableByteView body, MutableByteView tag) {
  StartSodium();
  const StackWiper wiper(kStackBytes);
  SalsaXor(key.bytes(), plaintext, body);
  crypto_onetimeauth_poly1305(tag.data(), Start(body), body.size(), Poly1305Key(key.bytes()));
  Publish(body, tag);
}

bool SalsaOpen(ByteView key, ByteView body, ByteView tag, MutableByteView plaintext) {
  StartSodium();
  const StackWiper wiper(kStackBytes);
  if (!Authentic(crypto_onetimeauth_poly1305_verify(tag.data(), Start(body), body.size(),
                                                    Poly1305Key(key)))) {
    return false;
  }
  SalsaXor(key, body, plaintext);
  return true;
}

}  // namespace pqbatch
