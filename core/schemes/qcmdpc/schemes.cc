#include "core/schemes/qcmdpc/schemes.h"

#include <absl/strings/str_format.h>

#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "core/base/random.h"
#include "core/schemes/qcmdpc/kem.h"
#include "core/schemes/qcmdpc/keys.h"
#include "core/schemes/qcmdpc/short_key.h"

namespace pqbatch {
namespace qcmdpc {
namespace {

// A key is used once, so there is nothing to gain by working ahead, and locking its pages would
// cost a system call for each handshake.
class QcMdpcKey final : public PreparedKey {
 public:
  QcMdpcKey(const Params& params, ByteView private_key, Isa isa)
      : params_(params), private_key_(private_key.size()), isa_(isa) {
    std::memcpy(private_key_.data(), private_key.data(), private_key.size());
  }

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    const StackWiper wiper(Ring::kStackBytes);
    qcmdpc::Decapsulate(params_, {private_key_.data(), private_key_.size()}, ciphertexts, secrets,
                        isa_);
  }

  size_t memory_bytes() const override { return sizeof(*this) + private_key_.size(); }

 private:
  const Params& params_;
  Scratch<uint8_t> private_key_;
  Isa isa_;
};

class QcMdpcScheme final : public Scheme {
 public:
  QcMdpcScheme(std::string name, std::string standing, const Params& params)
      : Scheme({.name = std::move(name),
                .standing = std::move(standing),
                .seed_bytes = kKeySeedBytes,
                .public_key_bytes = params.polynomial_bytes(),
                .private_key_bytes = PrivateKeyBytes(params),
                .ciphertext_bytes = CiphertextBytes(params),
                .secret_bytes = kSecretBytes,
                .reusable = false,
                // With 128 keys, the one inversion is a few percent of a batch's cost.
                .pace = {.decapsulation_batch = 1, .keygen_batch = 128, .quick_alone = false}}),
        params_(params) {}

  const Params& params() const { return params_; }

  std::vector<KeyPair> DoGenerateKeys(ByteView seeds, Isa isa) const override {
    return qcmdpc::GenerateKeys(params_, seeds, isa);
  }

  absl::StatusOr<Bytes> DoDerivePublicKey(ByteView private_key, Isa isa) const override {
    return CheckedPublicKey(params_, private_key, isa);
  }

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa isa) const override {
    return std::make_unique<QcMdpcKey>(params_, key.bytes, isa);
  }

  Encapsulation DoEncapsulate(ByteView public_key, Isa isa) const override {
    return qcmdpc::Encapsulate(params_, public_key, RandomSecret(kMessageBytes), isa);
  }

  absl::Status DoCheckCiphertext(ByteView ciphertext) const override {
    return CheckPadding("ciphertext", ciphertext);
  }

  absl::Status DoCheckPublicKey(ByteView public_key) const override {
    return CheckPadding("public key", public_key);
  }

 private:
  // Of the polynomial with which `bytes` starts.
  absl::Status CheckPadding(const char* what, ByteView bytes) const {
    const size_t last = params_.length / 8;
    const size_t used_bits = params_.length % 8;
    if (bytes[last] >> used_bits == 0) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrFormat("the %s has padding bits set: in %s the top %d bits of byte %d are zero; "
                        "give it unchanged, as it was made for this scheme",
                        what, name(), 8 - used_bits, last));
  }

  const Params& params_;
};

const std::array<QcMdpcScheme, 4>& Schemes() {
  constexpr char kBike[] =
      "Round-4 candidate that NIST passed over for HQC; reuse reveals a key, so use each key once";
  static const auto* const kSchemes = new std::array<QcMdpcScheme, 4>{{
      {"bikel1", kBike, kBikeL1},
      {"bikel3", kBike, kBikeL3},
      {"bikel5", kBike, kBikeL5},
      {"qcbits32749", "A 2017 BIKE parameter set, for study; use each key once", kQcBits32749},
  }};
  return *kSchemes;
}

}  // namespace
}  // namespace qcmdpc

std::vector<const Scheme*> QcMdpcSchemes() {
  std::vector<const Scheme*> schemes;
  for (const Scheme& scheme : qcmdpc::Schemes()) schemes.push_back(&scheme);
  return schemes;
}

absl::StatusOr<SecretBytes> ExpandQcMdpcPrivateKey(const Scheme& scheme, ByteView h0, ByteView h1,
                                                   ByteView sigma, Isa isa) {
  const auto* ours = dynamic_cast<const qcmdpc::QcMdpcScheme*>(&scheme);
  if (ours == nullptr) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "h0, h1 and sigma make a BIKE private key, not one of %s; name the key's own scheme",
        scheme.name()));
  }
  const size_t size = ours->params().polynomial_bytes();
  if (h0.size() != size || h1.size() != size || sigma.size() != qcmdpc::kSigmaBytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "h0, h1 and sigma are %d, %d and %d bytes, but %s takes %d, %d and %d; name the key's own "
        "scheme",
        h0.size(), h1.size(), sigma.size(), scheme.name(), size, size, qcmdpc::kSigmaBytes));
  }
  const StackWiper wiper(qcmdpc::Ring::kStackBytes);
  return qcmdpc::CompleteKey(ours->params(), h0, h1, sigma, isa);
}

}  // namespace pqbatch
