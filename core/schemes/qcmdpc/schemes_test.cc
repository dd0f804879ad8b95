#include "core/schemes/qcmdpc/schemes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "core/base/hash.h"
#include "core/schemes/qcmdpc/kem.h"
#include "core/schemes/qcmdpc/keys.h"
#include "core/schemes/qcmdpc/short_key.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch::qcmdpc {
namespace {

struct Case {
  std::string name;
  const Params* params;
  Isa isa;
};

std::vector<Case> OnEveryIsa(const std::vector<std::pair<std::string, const Params*>>& sets) {
  std::vector<Case> cases;
  for (const auto& [name, params] : sets) {
    for (const Isa isa : SupportedIsas()) cases.push_back({name, params, isa});
  }
  return cases;
}

std::string CaseName(const testing::TestParamInfo<Case>& info) {
  return info.param.name + "_" + ExactIsaName(info.param.isa);
}

class SchemeTest : public testing::TestWithParam<Case> {
 protected:
  static const Scheme& Find(const std::string& name) {
    const std::vector<const Scheme*> schemes = QcMdpcSchemes();
    return **std::ranges::find(schemes, name, &Scheme::name);
  }

  std::string SecretOf(ByteView private_key, ByteView ciphertext) const {
    Bytes secret(kSecretBytes);
    scheme_.Prepare(private_key, isa_).value()->Decapsulate({&ciphertext, 1}, secret);
    return Hex(secret);
  }

  KeyPair NextKey() { return scheme_.KeyFromSeed(random_.NextBytes(kKeySeedBytes), isa_).value(); }

  const Scheme& scheme_ = Find(GetParam().name);
  const Params& params_ = *GetParam().params;
  const Isa isa_ = GetParam().isa;
  TestRandom random_{1};
};

class BikeVectorTest : public SchemeTest {
 protected:
  const std::vector<KeyVector> vectors_ = LoadVectors(GetParam().name);
};

void ExpectKey(const KeyPair& key, const KeyVector& vector) {
  EXPECT_TRUE(std::ranges::equal(key.private_key, vector.private_key));
  EXPECT_EQ(Hex(Sha256({key.public_key})), vector.public_key_sha256);
}

TEST_P(BikeVectorTest, EachSeedGivesItsKey) {
  ASSERT_EQ(vectors_.size(), 3);
  for (const KeyVector& vector : vectors_) {
    const KeyPair key = scheme_.KeyFromSeed(vector.seed, isa_).value();
    ExpectKey(key, vector);
    EXPECT_EQ(scheme_.DerivePublicKey(vector.private_key, isa_).value(), key.public_key);
  }
}

TEST_P(BikeVectorTest, EachSeedGivesItsKeyAnywhereInABatch) {
  for (const size_t count : {1, 2, 3, 100, 400}) {
    SCOPED_TRACE(count);
    std::vector<const KeyVector*> order;
    Bytes seeds;
    for (size_t i = 0; i < count; ++i) {
      order.push_back(&vectors_[count <= 3 ? i : random_.Below(vectors_.size())]);
      seeds.insert(seeds.end(), order[i]->seed.begin(), order[i]->seed.end());
    }
    const std::vector<KeyPair> keys = scheme_.DoGenerateKeys(seeds, isa_);
    ASSERT_EQ(keys.size(), count);
    for (size_t i = 0; i < count; ++i) ExpectKey(keys[i], *order[i]);
  }
}

TEST_P(BikeVectorTest, DecapsulatesSinglyAndTogether) {
  for (const KeyVector& vector : vectors_) {
    std::vector<ByteView> ciphertexts;
    std::string expected;
    for (const CiphertextVector& item : vector.cases) {
      EXPECT_TRUE(scheme_.CheckCiphertext(item.ciphertext).ok()) << item.kind;
      EXPECT_EQ(SecretOf(vector.private_key, item.ciphertext), Hex(item.shared_secret.value()))
          << item.kind;
      ciphertexts.emplace_back(item.ciphertext);
      expected += Hex(*item.shared_secret);
    }
    Bytes secrets(ciphertexts.size() * kSecretBytes);
    scheme_.Prepare(vector.private_key, isa_).value()->Decapsulate(ciphertexts, secrets);
    EXPECT_EQ(Hex(secrets), expected);
  }
}

TEST_P(BikeVectorTest, EachMessageGivesItsCiphertext) {
  int checked = 0;
  for (const KeyVector& vector : vectors_) {
    const Bytes public_key = scheme_.DerivePublicKey(vector.private_key, isa_).value();
    for (const CiphertextVector& item : vector.cases) {
      if (item.randomness.empty()) continue;
      const Encapsulation sent =
          Encapsulate(params_, public_key, ByteView(item.randomness).first(kMessageBytes), isa_);
      EXPECT_EQ(sent.ciphertext, item.ciphertext);
      EXPECT_EQ(Hex(sent.secret), Hex(item.shared_secret.value()));
      ++checked;
    }
  }
  EXPECT_EQ(checked, 6);
}

TEST_P(SchemeTest, FreshKeysDifferAndRoundTrip) {
  EXPECT_FALSE(scheme_.info().reusable);
  const std::vector<KeyPair> keys = scheme_.GenerateKeys(2, isa_);
  EXPECT_NE(keys[0].public_key, keys[1].public_key);
  const Encapsulation sent = scheme_.Encapsulate(keys[0].public_key, isa_).value();
  EXPECT_EQ(SecretOf(keys[0].private_key, sent.ciphertext), Hex(sent.secret));
  EXPECT_NE(SecretOf(keys[1].private_key, sent.ciphertext), Hex(sent.secret));
}

TEST_P(SchemeTest, ABatchOfDistinctSeedsGivesTheKeysThatTheyGiveAlone) {
  const Bytes seeds = random_.NextBytes(9 * kKeySeedBytes);
  const std::vector<KeyPair> keys = scheme_.DoGenerateKeys(seeds, isa_);
  ASSERT_EQ(keys.size(), 9);
  for (size_t i = 0; i < keys.size(); ++i) {
    const ByteView seed = ByteView(seeds).subspan(i * kKeySeedBytes, kKeySeedBytes);
    const KeyPair alone = scheme_.KeyFromSeed(seed, BestIsa()).value();
    EXPECT_TRUE(keys[i].private_key == alone.private_key) << i;
    EXPECT_TRUE(keys[i].public_key == alone.public_key) << i;
  }
}

TEST_P(SchemeTest, RefusesEachPaddingBitAndNoOther) {
  for (size_t bit = 0; bit < 8; ++bit) {
    Bytes ciphertext(scheme_.info().ciphertext_bytes, 0xff);
    ciphertext[params_.length / 8] = 1 << bit;
    const auto expected =
        bit < params_.length % 8 ? absl::StatusCode::kOk : absl::StatusCode::kInvalidArgument;
    EXPECT_EQ(scheme_.CheckCiphertext(ciphertext).code(), expected);
    ciphertext.resize(scheme_.info().public_key_bytes);
    EXPECT_EQ(scheme_.CheckPublicKey(ciphertext).code(), expected);
  }
}

TEST_P(SchemeTest, RefusesAPrivateKeyWithAnyPartDamaged) {
  SecretBytes key = NextKey().private_key;
  const PrivateKeyParts<uint8_t> parts(params_, key);
  for (const MutableByteView part : {parts.exponents[0], parts.exponents[1], parts.coefficients[0],
                                     parts.coefficients[1], parts.public_key}) {
    // The last bit is a polynomial's padding, or puts an exponent far out of range.
    for (const size_t bit : {size_t{0}, random_.Below(8 * part.size()), 8 * part.size() - 1}) {
      part[bit / 8] ^= 1 << bit % 8;
      EXPECT_TRUE(absl::IsInvalidArgument(scheme_.DerivePublicKey(key, isa_).status())) << bit;
      part[bit / 8] ^= 1 << bit % 8;
    }
  }
  EXPECT_TRUE(scheme_.DerivePublicKey(key, isa_).ok());
}

TEST_P(SchemeTest, NoiseForAPrivateKeyFailsItsRoundTripAndStillDecapsulates) {
  for (const Bytes& key : {Bytes(PrivateKeyBytes(params_)), Bytes(PrivateKeyBytes(params_), 0xff),
                           random_.NextBytes(PrivateKeyBytes(params_))}) {
    const auto prepared = scheme_.Prepare(key, isa_).value();
    EXPECT_TRUE(absl::IsInvalidArgument(scheme_.CheckRoundTrip(key, *prepared, isa_)));
    const Bytes ciphertext(CiphertextBytes(params_), 1);
    EXPECT_NE(SecretOf(key, ciphertext), Hex(Bytes(kSecretBytes)));
  }
}

TEST_P(SchemeTest, AShortKeyExpandsToOneThatWorksTheSame) {
  const KeyPair key = NextKey();
  const PrivateKeyParts<const uint8_t> parts(params_, key.private_key);
  const SecretBytes expanded = ExpandQcMdpcPrivateKey(scheme_, parts.coefficients[0],
                                                      parts.coefficients[1], parts.sigma, isa_)
                                   .value();
  EXPECT_EQ(scheme_.DerivePublicKey(expanded, isa_).value(), key.public_key);
  Encapsulation sent = Encapsulate(params_, key.public_key, random_.NextBytes(32), isa_);
  EXPECT_EQ(SecretOf(expanded, sent.ciphertext), Hex(sent.secret));
  sent.ciphertext[0] ^= 1;
  EXPECT_EQ(SecretOf(expanded, sent.ciphertext), SecretOf(key.private_key, sent.ciphertext));
}

TEST_P(SchemeTest, RefusesAShortKeyOfTheWrongSizeOrWeight) {
  const KeyPair key = NextKey();
  const PrivateKeyParts<const uint8_t> parts(params_, key.private_key);
  const auto refused = [&](ByteView h0, ByteView h1, ByteView sigma) {
    return absl::IsInvalidArgument(ExpandQcMdpcPrivateKey(scheme_, h0, h1, sigma, isa_).status());
  };
  const ByteView good = parts.coefficients[0];
  Bytes flipped(good.begin(), good.end());
  Bytes padded = flipped;
  flipped[0] ^= 1;
  padded.back() |= 0x80;
  for (const ByteView bad : {ByteView(flipped), ByteView(padded), good.subspan(1)}) {
    EXPECT_TRUE(refused(bad, good, parts.sigma));
    EXPECT_TRUE(refused(good, bad, parts.sigma));
  }
  EXPECT_TRUE(refused(good, good, parts.sigma.subspan(1)));
}

using QcBitsTest = SchemeTest;

// No other library has this set in these formats, so the digest is this code's own. It must never
// change: stored keys and peers depend on it.
TEST_P(QcBitsTest, KeysCiphertextsAndSecretsKeepTheirDigest) {
  std::string transcript;
  for (int round = 0; round < 3; ++round) {
    const KeyPair key = NextKey();
    Encapsulation sent = Encapsulate(params_, key.public_key, random_.NextBytes(32), isa_);
    EXPECT_EQ(SecretOf(key.private_key, sent.ciphertext), Hex(sent.secret));
    transcript += Hex(key.private_key) + Hex(sent.ciphertext) + Hex(sent.secret);
    sent.ciphertext[round] ^= 1;
    transcript += SecretOf(key.private_key, sent.ciphertext);
  }
  EXPECT_EQ(Hex(Sha256({AsBytes(transcript)})),
            "0c817944bb1686059f34d1646708ec27a05285248eab422e76f944922dcf69e1");
}

INSTANTIATE_TEST_SUITE_P(, BikeVectorTest,
                         testing::ValuesIn(OnEveryIsa(
                             {{"bikel1", &kBikeL1}, {"bikel3", &kBikeL3}, {"bikel5", &kBikeL5}})),
                         CaseName);
INSTANTIATE_TEST_SUITE_P(, SchemeTest,
                         testing::ValuesIn(OnEveryIsa({{"bikel1", &kBikeL1},
                                                       {"bikel3", &kBikeL3},
                                                       {"bikel5", &kBikeL5},
                                                       {"qcbits32749", &kQcBits32749}})),
                         CaseName);
INSTANTIATE_TEST_SUITE_P(, QcBitsTest,
                         testing::ValuesIn(OnEveryIsa({{"qcbits32749", &kQcBits32749}})), CaseName);

}  // namespace
}  // namespace pqbatch::qcmdpc
