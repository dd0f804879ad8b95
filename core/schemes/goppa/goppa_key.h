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
  size_t memory_bytes() const final;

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
    const ByteView* rejection_secrets;  // Of each item's own key.
    MutableRows rows;
    uint64_t* decoded;
    MutableRows secrets;
  };

  GoppaKey(goppa::Decoder decoder, RowLayout layout, ByteView rejection_secret, size_t secret_bytes)
      : decoder_(std::move(decoder)),
        layout_(layout),
        rejection_secret_(rejection_secret.begin(), rejection_secret.end()),
        secret_bytes_(secret_bytes) {}

  // Fills batch.secrets. It may overwrite the rows and the masks. The items may be under any keys
  // of the scheme.
  virtual void DeriveSecrets(const Batch& batch) const = 0;

 private:
  friend class GoppaScheme;

  // With key_of(i) for ciphertexts[i].
  template <typename KeyOf>
  void DecapsulateUnder(KeyOf key_of, std::span<const ByteView> ciphertexts,
                        MutableByteView secrets) const;

  goppa::Decoder decoder_;
  RowLayout layout_;
  LockedBytes rejection_secret_;
  size_t secret_bytes_;
};

// A scheme whose prepared keys are GoppaKeys, so that their ciphertexts can share a pass.
class GoppaScheme : public Scheme {
 public:
  void DecapsulateAcrossKeys(std::span<const PreparedKey* const> keys,
                             std::span<const ByteView> ciphertexts,
                             MutableByteView secrets) const final;

 protected:
  explicit GoppaScheme(SchemeInfo info);
};

}  // namespace pqbatch
