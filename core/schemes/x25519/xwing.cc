#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstring>

#include "core/base/random.h"
#include "core/base/stage_timer.h"
#include "core/math/curve25519/x25519.h"
#include "core/math/mlkem/mlkem.h"
#include "core/schemes/x25519/low_order.h"
#include "core/schemes/x25519/schemes.h"
#include "core/simd/keccak.h"

namespace pqbatch {
namespace {

using curve25519::kBytes;  // The seed and every secret have this size too.

constexpr mlkem::Params kParams = mlkem::kMlKem768;
constexpr uint8_t kLabel[] = {0x5c, 0x2e, 0x2f, 0x2f, 0x5e, 0x5c};

// The secret is the SHA3-256 of this.
struct CombinerInput {
  uint8_t mlkem_secret[kBytes];
  uint8_t product[kBytes];
  uint8_t sender_point[kBytes];
  uint8_t receiver_point[kBytes];
  uint8_t label[sizeof kLabel];
};
static_assert(sizeof(CombinerInput) == 134);

// One side of some exchanges with a receiver.
struct Exchanges {
  ByteView scalar;                   // This side's.
  std::span<const ByteView> points;  // The other side's.
  std::span<const ByteView> sender_points;
  ByteView receiver_point;
};

// Turns each of ML-KEM's `secrets` into X-Wing's.
void MultiplyAndCombine(Isa isa, const Exchanges& exchanges, MutableByteView secrets) {
  const Scratch<CombinerInput> inputs(exchanges.points.size());
  curve25519::Multiply(isa, exchanges.scalar, exchanges.points,
                       {inputs->product, sizeof(CombinerInput), kBytes});
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::memcpy(inputs[i].mlkem_secret, &secrets[i * kBytes], kBytes);
    std::memcpy(inputs[i].sender_point, exchanges.sender_points[i].data(), kBytes);
    std::memcpy(inputs[i].receiver_point, exchanges.receiver_point.data(), kBytes);
    std::memcpy(inputs[i].label, kLabel, sizeof kLabel);
  }
  simd::HashRows(isa, simd::kSha3_256,
                 {reinterpret_cast<const uint8_t*>(inputs.data()), sizeof(CombinerInput),
                  sizeof(CombinerInput)},
                 {secrets.data(), kBytes, kBytes}, inputs.size());
  EndStage("combine");
}

// The private keys of the two parts.
struct Parts {
  SecretBytes mlkem_key;  // Expanded.
  SecretBytes scalar;
};

Parts ExpandSeed(Isa isa, ByteView seed) {
  SecretBytes stream(mlkem::kKeySeedBytes + kBytes);
  simd::HashRows(isa, simd::kShake256, {seed.data(), 0, kBytes}, {stream.data(), 0, stream.size()},
                 1);
  return {mlkem::ExpandKey(kParams, isa, ByteView(stream).first(mlkem::kKeySeedBytes)),
          ConcatenateSecrets({ByteView(stream).last(kBytes)})};
}

Bytes PublicKeyOf(const Parts& parts) {
  Bytes key(kParams.public_key_bytes() + kBytes);
  std::ranges::copy(mlkem::PublicKeyOf(kParams, parts.mlkem_key), key.begin());
  std::ranges::copy(curve25519::PublicPoint(parts.scalar), key.end() - kBytes);
  return key;
}

class XWingKey : public PreparedKey {
 public:
  XWingKey(Isa isa, const Parts& parts)
      : isa_(isa),
        mlkem_(kParams, isa, parts.mlkem_key),
        scalar_(parts.scalar.begin(), parts.scalar.end()),
        point_(curve25519::PublicPoint(scalar_)) {}

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    if (ciphertexts.empty()) return;
    std::vector<ByteView> parts(ciphertexts.begin(), ciphertexts.end());
    for (ByteView& part : parts) part = part.first(kParams.ciphertext_bytes());
    mlkem_.Decapsulate(parts, secrets);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = ciphertexts[i].last(kBytes);
    MultiplyAndCombine(
        isa_,
        {.scalar = scalar_, .points = parts, .sender_points = parts, .receiver_point = point_},
        secrets);
  }

  size_t memory_bytes() const override {
    return sizeof *this - sizeof mlkem_ + mlkem_.memory_bytes() + scalar_.size() + point_.size();
  }

 private:
  Isa isa_;
  mlkem::PrivateKey mlkem_;
  LockedBytes scalar_;
  Bytes point_;
};

SchemeInfo Row() {
  return {.name = "xwing",
          .standing =
              "Recommended for new keys with standard senders. An Internet-Draft built on "
              "FIPS 203, which Go, Tink and age offer. Safe today while either ML-KEM-768 "
              "or X25519 is; its one post-quantum part is ML-KEM",
          .seed_bytes = kBytes,
          .public_key_bytes = kParams.public_key_bytes() + kBytes,
          .private_key_bytes = kBytes,
          .ciphertext_bytes = kParams.ciphertext_bytes() + kBytes,
          .secret_bytes = kBytes,
          .family = "X-Wing",
          .aliases = {"mlkem768x25519", "kemxwing"},
          .oids = {"1.3.6.1.4.1.62253.25722"},
          .damage_can_hide = true,
          .envelopes = {EnvelopeKind::kStandard, EnvelopeKind::kHpke},
          .hpke_kem_id = 0x647a,
          // Its batches are those of mlkem768 and dhkemx25519, which are watched.
          .coverage = {.known_answer =
                           "715f411858e0f87f062d1ccb6772c678fa6609a96384f892cfa8e91a4480b94a",
                       .at_start_up = true,
                       .watched_batch = 0},
          .bench = {.by_default = true}};
}

// A public key or a ciphertext is ML-KEM's followed by a point.
class XWing : public Scheme {
 public:
  XWing() : Scheme(Row()) {}

  std::vector<KeyPair> DoGenerateKeys(ByteView seeds, Isa isa) const override {
    std::vector<KeyPair> keys;
    for (; !seeds.empty(); seeds = seeds.subspan(kBytes)) {
      const ByteView seed = seeds.first(kBytes);
      keys.push_back({PublicKeyOf(ExpandSeed(isa, seed)), ConcatenateSecrets({seed})});
    }
    return keys;
  }

  absl::StatusOr<Bytes> DoDerivePublicKey(ByteView private_key, Isa isa) const override {
    return PublicKeyOf(ExpandSeed(isa, private_key));
  }

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa isa) const override {
    return std::make_unique<XWingKey>(isa, ExpandSeed(isa, key.bytes));
  }

  Encapsulation DoEncapsulate(ByteView public_key, Isa isa) const override {
    Encapsulation sent{Bytes(info().ciphertext_bytes), SecretBytes(kBytes)};
    mlkem::PublicKey(kParams, isa, public_key.first(kParams.public_key_bytes()))
        .Encapsulate(RandomSecret(mlkem::kSymmetricBytes),
                     std::span(sent.ciphertext).first(kParams.ciphertext_bytes()), sent.secret);
    const SecretBytes scalar = RandomSecret(kBytes);
    std::ranges::copy(curve25519::PublicPoint(scalar), sent.ciphertext.end() - kBytes);
    const ByteView ours = ByteView(sent.ciphertext).last(kBytes);
    const ByteView theirs = public_key.last(kBytes);
    MultiplyAndCombine(isa,
                       {.scalar = scalar,
                        .points = {&theirs, 1},
                        .sender_points = {&ours, 1},
                        .receiver_point = theirs},
                       sent.secret);
    return sent;
  }

  absl::Status DoCheckCiphertext(ByteView ciphertext) const override {
    return RefuseLowOrder("xwing ciphertext", ciphertext);
  }

  absl::Status DoCheckPublicKey(ByteView public_key) const override {
    if (mlkem::IsReduced(kParams, public_key))
      return RefuseLowOrder("xwing public key", public_key);
    return absl::InvalidArgumentError(absl::StrFormat(
        "the xwing public key has a coefficient of %d or more, which FIPS 203 forbids; it is "
        "damaged or of another scheme, so fetch it again",
        mlkem::kQ));
  }
};

}  // namespace

std::vector<const Scheme*> XWingSchemes() {
  static const auto* const kScheme = new XWing;
  return {kScheme};
}

}  // namespace pqbatch
