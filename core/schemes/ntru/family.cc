#include "core/schemes/ntru/family.h"

#include "core/base/random.h"

namespace pqbatch::ntru {
namespace {

class PrivateKey final : public PreparedKey {
 public:
  PrivateKey(const Family& scheme, ByteView bytes, Isa isa)
      : scheme_(scheme), bytes_(bytes.begin(), bytes.end()), isa_(isa) {}

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    Multiplier multiplier(isa_, ciphertexts.size());
    for (size_t first = 0; first < ciphertexts.size(); first += multiplier.lanes()) {
      const size_t count = std::min(multiplier.lanes(), ciphertexts.size() - first);
      scheme_.DecapsulateSome(isa_, multiplier, bytes_, ciphertexts.subspan(first, count),
                              {&secrets[first * kSecretBytes], kSecretBytes, kSecretBytes});
    }
  }
  size_t memory_bytes() const override { return sizeof *this + RoundUp(bytes_.size(), 4096); }

 private:
  const Family& scheme_;
  const LockedBytes bytes_;
  const Isa isa_;
};

class PublicKey final : public BatchPublicKey {
 public:
  PublicKey(const Family& scheme, ByteView bytes, Isa isa)
      : BatchPublicKey(scheme.info()), scheme_(scheme), bytes_(bytes), isa_(isa) {}

  size_t memory_bytes() const override { return sizeof *this; }

 private:
  void Fill(MutableRows ciphertexts, MutableRows secrets, size_t count) const override {
    Multiplier multiplier(isa_, count);
    const size_t size = scheme_.coin_bytes();
    for (size_t first = 0; first < count; first += multiplier.lanes()) {
      const size_t some = std::min(multiplier.lanes(), count - first);
      const SecretBytes coins = RandomSecret(some * size);
      scheme_.EncapsulateSome(isa_, multiplier, bytes_, {coins.data(), size, size}, some,
                              {ciphertexts[first], ciphertexts.stride, ciphertexts.size},
                              {secrets[first], secrets.stride, secrets.size});
    }
  }

  const Family& scheme_;
  const ByteView bytes_;
  const Isa isa_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PreparedKey>> Family::DoPrepare(const PrivateKeyRef& key,
                                                               Isa isa) const {
  return std::make_unique<PrivateKey>(*this, key.bytes, isa);
}

std::unique_ptr<PreparedPublicKey> Family::DoPreparePublicKey(ByteView public_key, Isa isa) const {
  return std::make_unique<PublicKey>(*this, public_key, isa);
}

}  // namespace pqbatch::ntru
