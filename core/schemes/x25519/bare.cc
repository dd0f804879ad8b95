#include "core/base/random.h"
#include "core/math/curve25519/x25519.h"
#include "core/schemes/x25519/schemes.h"

namespace pqbatch {
namespace {

using curve25519::kBytes;
using curve25519::PublicPoint;

class X25519Key : public PreparedKey {
 public:
  X25519Key(Isa isa, ByteView scalar) : isa_(isa), scalar_(scalar.begin(), scalar.end()) {}

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    curve25519::Multiply(isa_, scalar_, ciphertexts, {secrets.data(), kBytes, kBytes});
  }
  size_t memory_bytes() const override { return sizeof *this + scalar_.size(); }

 private:
  Isa isa_;
  LockedBytes scalar_;
};

class X25519 : public Scheme {
 public:
  X25519()
      : Scheme({.name = "x25519",
                .standing = "Only a part of a hybrid",
                .seed_bytes = kBytes,
                .public_key_bytes = kBytes,
                .private_key_bytes = kBytes,
                .ciphertext_bytes = kBytes,
                .secret_bytes = kBytes,
                .damage_can_hide = true}) {}

  std::vector<KeyPair> DoGenerateKeys(ByteView seeds, Isa /*isa*/) const override {
    std::vector<KeyPair> keys;
    for (; !seeds.empty(); seeds = seeds.subspan(kBytes)) {
      const ByteView scalar = seeds.first(kBytes);
      keys.push_back({PublicPoint(scalar), SecretBytes(scalar.begin(), scalar.end())});
    }
    return keys;
  }

  absl::StatusOr<Bytes> DoDerivePublicKey(ByteView private_key, Isa /*isa*/) const override {
    return PublicPoint(private_key);
  }

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa isa) const override {
    return std::make_unique<X25519Key>(isa, key.bytes);
  }

  Encapsulation DoEncapsulate(ByteView public_key, Isa isa) const override {
    const SecretBytes scalar = RandomSecret(kBytes);
    Encapsulation sent{PublicPoint(scalar), SecretBytes(kBytes)};
    curve25519::Multiply(isa, scalar, {&public_key, 1}, {sent.secret.data(), kBytes, kBytes});
    return sent;
  }
};

}  // namespace

const Scheme& BareX25519() {
  static const auto* const kScheme = new X25519;
  return *kScheme;
}

}  // namespace pqbatch
