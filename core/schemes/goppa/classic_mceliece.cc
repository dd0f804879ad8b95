// Classic McEliece, round 4, and the `pc` variants of the ISO standard.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <memory>

#include "core/base/constant_time.h"
#include "core/base/hash.h"
#include "core/schemes/goppa/goppa_key.h"
#include "core/schemes/goppa/mceliece_keys.h"
#include "core/schemes/goppa/schemes.h"
#include "core/simd/keccak.h"

namespace pqbatch {
namespace {

constexpr size_t kHashBytes = 32;

// The first byte of each hash's input. A rejection has zero there.
constexpr uint8_t kSecretDomain[] = {1};
constexpr uint8_t kConfirmationDomain[] = {2};

// A row is the domain, the error and the ciphertext.
class ClassicMcElieceKey final : public GoppaKey {
 public:
  ClassicMcElieceKey(goppa::Decoder decoder, ByteView rejection_string, size_t ciphertext_bytes,
                     bool confirms, Isa isa)
      : GoppaKey(std::move(decoder), {1, rejection_string.size(), ciphertext_bytes},
                 rejection_string, kHashBytes),
        confirms_(confirms),
        isa_(isa) {}

 private:
  void DeriveSecrets(const Batch& batch) const override {
    const size_t count = batch.ciphertexts.size();
    const size_t error_bytes = rejection_secret().size();
    if (confirms_) {
      for (size_t i = 0; i < count; ++i) batch.rows[i][0] = kConfirmationDomain[0];
      simd::HashRows(isa_, simd::kShake256, {batch.rows.data, batch.rows.stride, 1 + error_bytes},
                     batch.secrets, count);
      for (size_t i = 0; i < count; ++i) {
        batch.decoded[i] &=
            MaskIfBytesEqual({batch.secrets[i], kHashBytes}, batch.ciphertexts[i].last(kHashBytes));
      }
    }
    for (size_t i = 0; i < count; ++i) {
      uint8_t* const row = batch.rows[i];
      row[0] = batch.decoded[i] & kSecretDomain[0];
      CopyIf(~batch.decoded[i], rejection_secret(), {row + 1, error_bytes});
      std::ranges::copy(batch.ciphertexts[i], row + 1 + error_bytes);
    }
    simd::HashRows(isa_, simd::kShake256, {batch.rows.data, batch.rows.stride, batch.rows.size},
                   batch.secrets, count);
  }

  bool confirms_;
  Isa isa_;
};

class ClassicMcEliece final : public McElieceKeyScheme {
 public:
  ClassicMcEliece(const std::string& size, const McElieceCode& code, bool confirms)
      : McElieceKeyScheme(Describe(size, code, confirms), code), confirms_(confirms) {}

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa isa) const override {
    return std::make_unique<ClassicMcElieceKey>(MakeDecoder(key.bytes, isa),
                                                RejectionString(key.bytes), info().ciphertext_bytes,
                                                confirms_, isa);
  }

 private:
  static SchemeInfo Describe(const std::string& size, const McElieceCode& code, bool confirms) {
    SchemeInfo info{};
    info.name =
        absl::StrCat("mceliece", size, confirms ? "pc" : "", code.semi_systematic ? "f" : "");
    info.standing = absl::StrCat(
        size == "348864" ? "Not in the ISO standard" : "ISO standard",
        "; preprints of 2026 estimate key recovery below the claimed level, though no real key has "
        "been recovered, and the BSI advises against it for new systems. For existing deployments; "
        "new ones use it in a hybrid");
    info.ciphertext_bytes = code.params.check_bytes() + (confirms ? kHashBytes : 0);
    info.secret_bytes = kHashBytes;
    return info;
  }

  Encapsulation EncapsulateError(ByteView error, Bytes syndrome) const override {
    Encapsulation result{std::move(syndrome), SecretBytes(kHashBytes)};
    Bytes& ciphertext = result.ciphertext;
    Declassify(ciphertext.data(), ciphertext.size());  // The syndrome is sent.
    ciphertext.resize(info().ciphertext_bytes);
    if (confirms_) Shake256({kConfirmationDomain, error}, std::span(ciphertext).last(kHashBytes));
    Declassify(ciphertext.data(), ciphertext.size());  // So is the confirmation.
    Shake256({kSecretDomain, error, ciphertext}, result.secret);
    return result;
  }

  bool confirms_;  // The `pc` variants.
};

}  // namespace

std::vector<const Scheme*> ClassicMcElieceSchemes() {
  const std::vector<goppa::Term> degree128 = {{7, 1}, {2, 1}, {1, 1}, {0, 1}};
  const struct {
    goppa::Params params;
    std::vector<goppa::Term> extension;
  } sizes[] = {
      {{12, 3488, 64}, {{3, 1}, {1, 1}, {0, 2}}},
      {{13, 4608, 96}, {{10, 1}, {9, 1}, {6, 1}, {0, 1}}},
      {{13, 6688, 128}, degree128},
      {{13, 6960, 119}, {{8, 1}, {0, 1}}},
      {{13, 8192, 128}, degree128},
  };
  std::vector<const Scheme*> schemes;
  for (const auto& [params, extension] : sizes) {
    for (const bool confirms : {false, true}) {
      for (const bool semi_systematic : {false, true}) {
        schemes.push_back(new ClassicMcEliece(absl::StrCat(params.length, params.error_weight),
                                              {params, extension, semi_systematic}, confirms));
      }
    }
  }
  return schemes;
}

}  // namespace pqbatch
