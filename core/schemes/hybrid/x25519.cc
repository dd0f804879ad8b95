#include "core/schemes/hybrid/x25519.h"

#include <sodium/core.h>
#include <sodium/crypto_scalarmult_curve25519.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/constant_time.h"
#include "core/base/random.h"
#include "core/base/stage_timer.h"

namespace pqbatch {
namespace {

constexpr size_t kBytes = 32;  // A scalar, a point or a secret.
constexpr size_t kStackBytes = 8 << 10;

Bytes PublicValue(ByteView scalar) {
  Bytes point(kBytes);
  crypto_scalarmult_curve25519_base(point.data(), scalar.data());
  Declassify(point.data(), point.size());  // It is a public key or a ciphertext.
  return point;
}

// A point of low order gives zeros. libsodium calls that a failure, and may leave `secret` alone.
void SharedValue(ByteView scalar, ByteView point, MutableByteView secret) {
  std::ranges::fill(secret, 0);
  [[maybe_unused]] const int low_order =
      crypto_scalarmult_curve25519(secret.data(), scalar.data(), point.data());
  Classify(secret.data(), secret.size());
}

class X25519Key : public PreparedKey {
 public:
  explicit X25519Key(ByteView scalar) : scalar_(scalar.begin(), scalar.end()) {}

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    const StackWiper wiper(kStackBytes);
    for (size_t i = 0; i < ciphertexts.size(); ++i) {
      SharedValue(scalar_, ciphertexts[i], secrets.subspan(i * kBytes, kBytes));
    }
    EndStage("x25519");
  }
  size_t memory_bytes() const override { return sizeof *this + scalar_.size(); }

 private:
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
                .damage_can_hide = true}) {
    if (sodium_init() < 0) std::abort();  // It picks the quickest code for this CPU.
  }

  std::vector<KeyPair> DoGenerateKeys(ByteView seeds, Isa /*isa*/) const override {
    std::vector<KeyPair> keys;
    for (; !seeds.empty(); seeds = seeds.subspan(kBytes)) {
      const ByteView scalar = seeds.first(kBytes);
      keys.push_back({PublicValue(scalar), SecretBytes(scalar.begin(), scalar.end())});
    }
    return keys;
  }

  absl::StatusOr<Bytes> DoDerivePublicKey(ByteView private_key, Isa /*isa*/) const override {
    return PublicValue(private_key);
  }

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa /*isa*/) const override {
    return std::make_unique<X25519Key>(key.bytes);
  }

  Encapsulation DoEncapsulate(ByteView public_key, Isa /*isa*/) const override {
    const SecretBytes scalar = RandomSecret(kBytes);
    Encapsulation sent{PublicValue(scalar), SecretBytes(kBytes)};
    SharedValue(scalar, public_key, sent.secret);
    return sent;
  }
};

}  // namespace

const Scheme& X25519Part() {
  static const auto* const kScheme = new X25519;
  return *kScheme;
}

}  // namespace pqbatch
