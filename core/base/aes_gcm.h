// AES-GCM, by OpenSSL, on the processor's AES and carry-less multiply instructions only.
// What aead.h says of sizes and secrecy holds here too.
#pragma once

#include <openssl/types.h>

#include <cstddef>

#include "core/base/aead.h"
#include "core/base/bytes.h"

namespace pqbatch {

// Serves many messages in turn, each under its own key, on one thread.
class AesGcm {
 public:
  // False if OpenSSL would use tables, whose timing shows the key.
  static bool Available();

  // Takes 16 or 32. Aborts unless Available.
  explicit AesGcm(size_t key_bytes);
  AesGcm(const AesGcm&) = delete;
  AesGcm& operator=(const AesGcm&) = delete;
  ~AesGcm();

  void Seal(OneTimeKey key, ByteView associated_data, ByteView plaintext, MutableByteView body,
            MutableByteView tag, ByteView nonce);

  // Leaves `plaintext` zero unless it returns true. It must not overlap `body`.
  [[nodiscard]] bool Open(ByteView key, ByteView associated_data, ByteView body, ByteView tag,
                          MutableByteView plaintext, ByteView nonce);

 private:
  // An empty key keeps the last one.
  void Start(ByteView key, ByteView nonce);
  // With no output, takes associated data.
  void Update(ByteView in, uint8_t* out);
  void Finish(MutableByteView tag);

  EVP_CIPHER_CTX* context_;
};

}  // namespace pqbatch
