// What the prepared keys of all Goppa schemes share: decoding a batch into rows to be hashed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/math/goppa/decoder.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

class GoppaKey : public PreparedKey {
 public:
  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const final;
  size_t memory_bytes() const final { return decoder_.memory_bytes() + rejection_secret_.size(); }

 protected:
  // Each error is decoded into a row, with room around it for what the scheme hashes with it.
  struct RowLayout {
    size_t before;
    size_t error;
    size_t after;
  };

  // At most kBatchWidth items. Where decoded[i] is zero, the error in row i has no meaning.
  struct Batch {
    std::span<const ByteView> ciphertexts;
    MutableRows rows;
    uint64_t* decoded;
    MutableRows secrets;
  };

  GoppaKey(goppa::Decoder decoder, RowLayout layout, ByteView rejection_secret, size_t secret_bytes)
      : decoder_(std::move(decoder)),
        layout_(layout),
        rejection_secret_(rejection_secret.begin(), rejection_secret.end()),
        secret_bytes_(secret_bytes) {}

  // Fills batch.secrets. It may overwrite the rows and the masks.
  virtual void DeriveSecrets(const Batch& batch) const = 0;

  ByteView rejection_secret() const { return rejection_secret_; }

 private:
  goppa::Decoder decoder_;
  RowLayout layout_;
  LockedBytes rejection_secret_;
  size_t secret_bytes_;
};

}  // namespace pqbatch
