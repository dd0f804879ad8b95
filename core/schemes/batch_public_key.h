// What the schemes that encapsulate in batches share.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

// A public key that writes a batch into rows.
class BatchPublicKey : public PreparedPublicKey {
 public:
  std::vector<Encapsulation> Encapsulate(size_t count) const final {
    std::vector<Encapsulation> fresh(count);
    if (count == 0) return fresh;
    const StackWiper wiper(kStackBytes);
    const Scratch<uint8_t> memory(count * (ciphertext_bytes_ + secret_bytes_));
    const MutableRows ciphertexts{memory.data(), ciphertext_bytes_, ciphertext_bytes_};
    const MutableRows secrets{ciphertexts[count], secret_bytes_, secret_bytes_};
    Fill(ciphertexts, secrets, count);
    for (size_t i = 0; i < count; ++i) {
      fresh[i] = {Bytes(ciphertexts[i], ciphertexts[i + 1]),
                  ConcatenateSecrets({{secrets[i], secret_bytes_}})};
    }
    return fresh;
  }

 protected:
  explicit BatchPublicKey(const SchemeInfo& info)
      : ciphertext_bytes_(info.ciphertext_bytes), secret_bytes_(info.secret_bytes) {}

  // `count` is at least one. Each set of rows lies end to end.
  virtual void Fill(MutableRows ciphertexts, MutableRows secrets, size_t count) const = 0;

 private:
  static constexpr size_t kStackBytes = 4 << 10;  // The mathematics wipes its own.

  size_t ciphertext_bytes_;
  size_t secret_bytes_;
};

// A scheme that has no other way to encapsulate than through a prepared public key.
class BatchEncapsulatingScheme : public Scheme {
 public:
  using Scheme::Scheme;

  Encapsulation DoEncapsulate(ByteView public_key, Isa isa) const final {
    return std::move(DoPreparePublicKey(public_key, isa)->Encapsulate(1).front());
  }
  std::unique_ptr<PreparedPublicKey> DoPreparePublicKey(ByteView public_key,
                                                        Isa isa) const override = 0;
};

}  // namespace pqbatch
