// What table_test.cc, which runs the vectors, leaves out.
#include "core/schemes/x25519/schemes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sodium/randombytes.h>
#include <sodium/randombytes_sysrandom.h>

#include <algorithm>
#include <cstring>

#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch {
namespace {

using ::testing::HasSubstr;

void ExpectRefusal(const absl::Status& status, const std::string& cause) {
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(status.ToString(), HasSubstr(cause));
}

class X25519SchemeTest : public testing::TestWithParam<const Scheme*> {
 protected:
  const Scheme& scheme_ = *GetParam();
  const std::vector<KeyVector> vectors_ = LoadVectors(scheme_.name());
};

INSTANTIATE_TEST_SUITE_P(All, X25519SchemeTest,
                         testing::Values(XWingSchemes().front(), DhKemSchemes().front()),
                         [](const auto& test) { return test.param->name(); });

TEST_P(X25519SchemeTest, ThePrivateKeyIsTheSeed) {
  for (const KeyVector& known : vectors_) {
    const KeyPair key = scheme_.KeyFromSeed(known.seed, BestIsa()).value();
    EXPECT_EQ(Hex(key.private_key), Hex(known.seed));
    EXPECT_EQ(Hex(Sha256({key.public_key})), known.public_key_sha256);
  }
}

TEST_P(X25519SchemeTest, RefusesLowOrderPointsInCiphertextsAndPublicKeys) {
  Bytes public_key = scheme_.GenerateKey(BestIsa()).public_key;
  int refused = 0;
  for (const KeyVector& known : vectors_) {
    for (const CiphertextVector& item : known.cases) {
      if (item.shared_secret) continue;
      ExpectRefusal(scheme_.CheckCiphertext(item.ciphertext), "ciphertext has an X25519 point");
      std::ranges::copy(ByteView(item.ciphertext).last(32), public_key.end() - 32);
      ExpectRefusal(scheme_.Encapsulate(public_key, BestIsa()).status(),
                    "public key has an X25519 point of low order");
      ++refused;
    }
  }
  EXPECT_EQ(refused, 8);
}

TEST_P(X25519SchemeTest, GivesEachItemItsOwnSecretAtAnyBatchSize) {
  const KeyPair key = scheme_.GenerateKeys(2, BestIsa()).at(1);
  std::vector<Bytes> ciphertexts;
  std::string expected;
  for (size_t i = 0; i <= kBatchWidth; ++i) {
    const Encapsulation sent = scheme_.Encapsulate(key.public_key, BestIsa()).value();
    ciphertexts.push_back(sent.ciphertext);
    expected += Hex(sent.secret);
  }
  EXPECT_NE(ciphertexts[0], ciphertexts[1]);
  const std::vector<ByteView> views(ciphertexts.begin(), ciphertexts.end());
  for (const Isa isa : SupportedIsas()) {
    const auto prepared = scheme_.Prepare(key.private_key, isa).value();
    for (const size_t count : {0, 1, 2, 3, 4, 5, 8, 9, 17, 255, 256, 257}) {
      Bytes secrets(32 * count);
      prepared->Decapsulate(std::span(views).first(count), secrets);
      EXPECT_EQ(Hex(secrets), expected.substr(0, 64 * count)) << ExactIsaName(isa) << " " << count;
    }
  }
}

// Encapsulates with `randomness` in place of the system's.
Encapsulation EncapsulateWith(ByteView randomness, ByteView public_key, Isa isa) {
  static ByteView left;
  left = randomness;
  randombytes_implementation replay = randombytes_sysrandom_implementation;
  replay.buf = [](void* out, size_t size) {
    ASSERT_LE(size, left.size());
    std::memcpy(out, left.data(), size);
    left = left.subspan(size);
  };
  randombytes_set_implementation(&replay);
  Encapsulation sent = XWingSchemes().front()->Encapsulate(public_key, isa).value();
  randombytes_set_implementation(&randombytes_sysrandom_implementation);
  return sent;
}

TEST(XWingTest, EncapsulatesAsTheVectorsDo) {
  int checked = 0;
  for (const KeyVector& known : LoadVectors("xwing")) {
    for (const CiphertextVector& item : known.cases) {
      if (item.randomness.empty()) continue;
      ++checked;
      for (const Isa isa : SupportedIsas()) {
        const KeyPair key = XWingSchemes().front()->KeyFromSeed(known.seed, isa).value();
        const Encapsulation sent = EncapsulateWith(item.randomness, key.public_key, isa);
        EXPECT_EQ(Hex(sent.ciphertext), Hex(item.ciphertext));
        EXPECT_EQ(Hex(sent.secret), Hex(item.shared_secret.value_or(Bytes())));
      }
    }
  }
  EXPECT_EQ(checked, 6);
}

TEST(XWingTest, RefusesAPublicKeyWhoseMlKemPartIsNotReduced) {
  const Scheme& scheme = *XWingSchemes().front();
  Bytes public_key = scheme.GenerateKey(BestIsa()).public_key;
  public_key[2] = 0xff;
  ExpectRefusal(scheme.CheckPublicKey(public_key), "3329 or more");
}

}  // namespace
}  // namespace pqbatch
