#include "core/schemes/mlkem/schemes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "core/math/mlkem/known_answers.h"
#include "core/math/mlkem/mlkem.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch {
namespace {

using ::testing::HasSubstr;

// Overwrites number `index` of a list of 12-bit numbers.
void Set12(MutableByteView list, size_t index, int value) {
  const int shift = index % 2 * 4;
  uint8_t* const bytes = &list[index * 3 / 2];
  Store<uint16_t>(bytes, (Load<uint16_t>(bytes) & ~(0xfff << shift)) | value << shift);
}

void ExpectRefusal(const absl::Status& status, const std::string& cause) {
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(status.ToString(), HasSubstr(cause));
}

class MlKemSchemeTest : public testing::TestWithParam<const Scheme*> {
 protected:
  Bytes Known(const char* field) const {
    return mlkem::KnownAnswer(scheme_.name() + ".0." + field);
  }

  const Scheme& scheme_ = *GetParam();
  const size_t vector_bytes_ = scheme_.info().public_key_bytes - 32;
  const Isa isa_ = BestIsa();
};

INSTANTIATE_TEST_SUITE_P(All, MlKemSchemeTest, testing::ValuesIn(MlKemSchemes()),
                         [](const auto& test) { return test.param->name(); });

TEST_P(MlKemSchemeTest, ThePrivateKeyIsTheSeed) {
  const KeyPair key = scheme_.KeyFromSeed(Known("seed"), isa_).value();
  EXPECT_EQ(Hex(key.private_key), Hex(Known("seed")));
  EXPECT_EQ(key.public_key, Known("public_key"));
}

TEST_P(MlKemSchemeTest, BothFormsOfThePrivateKeyWorkAlike) {
  for (const Bytes& private_key : {Known("seed"), Known("expanded_key")}) {
    EXPECT_TRUE(scheme_.IsPrivateKeySize(private_key.size()));
    EXPECT_EQ(scheme_.DerivePublicKey(private_key, isa_).value(), Known("public_key"));
    const auto key = scheme_.Prepare(private_key, isa_).value();
    const Bytes good = Known("ciphertext");
    const Bytes bad = Known("damaged_ciphertext");
    Bytes secrets(64);
    key->Decapsulate(std::vector<ByteView>{good, bad}, secrets);
    EXPECT_EQ(Hex(secrets), Hex(Known("secret")) + Hex(Known("rejection_secret")));
    EXPECT_EQ(scheme_.CheckRoundTrip(private_key, *key, isa_), absl::OkStatus());
  }
}

TEST_P(MlKemSchemeTest, KeysOfABatchDifferAndMatchTheirSeeds) {
  const std::vector<KeyPair> keys = scheme_.GenerateKeys(3, isa_);
  ASSERT_EQ(keys.size(), 3u);
  EXPECT_NE(keys[1].public_key, keys[2].public_key);
  EXPECT_EQ(scheme_.DerivePublicKey(keys[2].private_key, isa_).value(), keys[2].public_key);
}

TEST_P(MlKemSchemeTest, EncapsulationIsRandom) {
  EXPECT_NE(scheme_.Encapsulate(Known("public_key"), isa_)->secret,
            scheme_.Encapsulate(Known("public_key"), isa_)->secret);
}

TEST_P(MlKemSchemeTest, AWrongKeySizeNamesBothRightOnes) {
  for (const size_t size : {0, 32, 63, 65, 2401}) {
    ExpectRefusal(scheme_.Prepare(Bytes(size), isa_).status(),
                  "takes 64, or " + std::to_string(Known("expanded_key").size()));
  }
}

TEST_P(MlKemSchemeTest, ChecksTheModulusOfEveryCoefficient) {
  const Bytes good = Known("public_key");
  for (size_t i = 0; i < vector_bytes_ * 2 / 3; ++i) {
    Bytes public_key = good;
    Set12(public_key, i, 3328);
    EXPECT_EQ(scheme_.CheckPublicKey(public_key), absl::OkStatus());
    Set12(public_key, i, 3329);
    ExpectRefusal(scheme_.Encapsulate(public_key, isa_).status(), "3329 or more");
  }
}

TEST_P(MlKemSchemeTest, ChecksTheHashInAnExpandedKey) {
  const size_t hash_end = Known("expanded_key").size() - 32;
  for (const size_t byte : {vector_bytes_, hash_end - 33, hash_end - 32, hash_end - 1}) {
    Bytes key = Known("expanded_key");
    key[byte] ^= 1;
    ExpectRefusal(scheme_.Prepare(key, isa_).status(), "does not have the hash");
    ExpectRefusal(scheme_.DerivePublicKey(key, isa_).status(), "does not have the hash");
  }
}

TEST_P(MlKemSchemeTest, RefusesAnExpandedKeyThatNobodyCouldEncapsulateTo) {
  Bytes key = Known("expanded_key");
  const auto public_key = std::span(key).subspan(vector_bytes_, vector_bytes_ + 32);
  Set12(public_key, 7, 4095);
  std::ranges::copy(Sha3_256({public_key}), key.end() - 64);
  ExpectRefusal(scheme_.Prepare(key, isa_).status(), "out of range");
}

TEST_P(MlKemSchemeTest, FindsADamagedSecretVector) {
  Bytes key = Known("expanded_key");
  key[100] ^= 1;
  ExpectRefusal(scheme_.DerivePublicKey(key, isa_).status(), "secret vector does not belong");
}

TEST(MlKem512Test, EncapsulatesAsTheVectorsDo) {
  constexpr mlkem::Params kParams = mlkem::kMlKem512;
  int checked = 0;
  for (const KeyVector& known : LoadVectors("mlkem512")) {
    for (const CiphertextVector& item : known.cases) {
      if (item.randomness.empty()) continue;
      ++checked;
      for (const Isa isa : SupportedIsas()) {
        const SecretBytes key = mlkem::ExpandKey(kParams, isa, known.seed);
        Bytes ciphertext(kParams.ciphertext_bytes());
        Bytes secret(mlkem::kSymmetricBytes);
        mlkem::PublicKey(kParams, isa, mlkem::PublicKeyOf(kParams, key))
            .Encapsulate(item.randomness, {ciphertext.data(), 0, ciphertext.size()},
                         {secret.data(), 0, secret.size()});
        EXPECT_EQ(ciphertext, item.ciphertext);
        EXPECT_EQ(secret, item.shared_secret);
      }
    }
  }
  EXPECT_EQ(checked, 9);
}

}  // namespace
}  // namespace pqbatch
