#include "core/schemes/ntru/schemes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/schemes/ntru/family.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch::ntru {
namespace {

constexpr size_t kCount = kMaxLanes + 2;  // Two passes at least, and some items alone.

class NtruTest : public testing::TestWithParam<const Scheme*> {
 protected:
  // Random seeds, with `chosen` as every seventh.
  Bytes SeedsWith(const Bytes& chosen) {
    Bytes seeds = random_.NextBytes(kCount * chosen.size());
    for (size_t i = 0; i < kCount; i += 7) std::ranges::copy(chosen, &seeds[i * chosen.size()]);
    return seeds;
  }

  // Its first polynomial has no inverse.
  std::vector<Bytes> BarrenSeeds() const {
    if (scheme_.name() != "sntrup761") return {Bytes(known_.seed.size())};
    const auto file = nlohmann::json::parse(std::ifstream("tests/vectors/sntrup761.json"));
    std::vector<Bytes> seeds;
    for (const auto& discarded : file.at("keys").at(0).at("discarded_g")) {
      seeds.push_back(FromHex(discarded.get<std::string>() + Hex(known_.seed)));
      seeds.back().resize(known_.seed.size());
    }
    return seeds;
  }

  const Family& scheme_ = static_cast<const Family&>(*GetParam());
  const KeyVector known_ = LoadVectors(scheme_.name()).front();
  const KeyPair key_ = scheme_.KeyFromSeed(known_.seed, BestIsa()).value();
  TestRandom random_{1};
};

TEST_P(NtruTest, TheSeedGivesTheKeyAloneAndInABatch) {
  const Bytes seeds = SeedsWith(known_.seed);
  for (const Isa isa : SupportedIsas()) {
    std::vector<KeyPair> keys = scheme_.DoGenerateKeys(seeds, isa);
    keys.push_back(scheme_.KeyFromSeed(known_.seed, isa).value());
    for (const size_t i : {size_t{0}, size_t{7}, size_t{28}, kCount}) {
      EXPECT_EQ(Hex(keys[i].private_key), Hex(known_.private_key)) << ExactIsaName(isa) << i;
      EXPECT_EQ(Hex(Sha256({keys[i].public_key})), known_.public_key_sha256);
    }
  }
}

TEST_P(NtruTest, ABarrenSeedIsRefusedAndSpoilsNoOther) {
  const std::vector<Bytes> barren = BarrenSeeds();
  ASSERT_FALSE(barren.empty());
  for (const Bytes& seed : barren) {
    EXPECT_TRUE(absl::IsInvalidArgument(scheme_.KeyFromSeed(seed, BestIsa()).status()));
    const Bytes seeds = SeedsWith(seed);
    const std::vector<KeyPair> keys = scheme_.DoGenerateKeys(seeds, BestIsa());
    for (size_t i = 0; i < kCount; ++i) {
      const auto alone = scheme_.KeyFromSeed({&seeds[i * seed.size()], seed.size()}, BestIsa());
      EXPECT_EQ(keys[i].public_key.empty(), i % 7 == 0);
      EXPECT_EQ(Hex(keys[i].private_key), Hex(alone.value_or(KeyPair()).private_key));
    }
  }
}

TEST_P(NtruTest, TheCoinsGiveTheCiphertext) {
  const size_t size = scheme_.info().ciphertext_bytes;
  size_t tried = 0;
  for (const CiphertextVector& item : known_.cases) {
    if (item.randomness.empty()) continue;
    ++tried;
    for (const Isa isa : SupportedIsas()) {
      Multiplier multiplier(isa, kMaxLanes);
      for (const size_t count : {size_t{1}, multiplier.lanes()}) {
        Bytes ciphertexts(count * size), secrets(count * kSecretBytes);
        scheme_.EncapsulateSome(
            isa, multiplier, key_.public_key, {item.randomness.data(), 0, scheme_.coin_bytes()},
            count, {ciphertexts.data(), size, size}, {secrets.data(), kSecretBytes, kSecretBytes});
        EXPECT_EQ(Hex(ByteView(ciphertexts).last(size)), Hex(item.ciphertext));
        EXPECT_EQ(Hex(ByteView(secrets).last(kSecretBytes)), Hex(*item.shared_secret));
      }
    }
  }
  EXPECT_GT(tried, 0u);
}

TEST_P(NtruTest, EveryCaseHasItsSecretInEveryLane) {
  std::vector<ByteView> ciphertexts;
  std::string expected;
  for (size_t i = 0; i < kMaxLanes * (known_.cases.size() + 1); ++i) {
    const CiphertextVector& item = known_.cases[(i + i / kMaxLanes) % known_.cases.size()];
    ciphertexts.emplace_back(item.ciphertext);
    expected += Hex(*item.shared_secret);
  }
  for (const Isa isa : SupportedIsas()) {
    Bytes secrets(ciphertexts.size() * kSecretBytes);
    scheme_.Prepare(known_.private_key, isa).value()->Decapsulate(ciphertexts, secrets);
    EXPECT_TRUE(Hex(secrets) == expected) << ExactIsaName(isa);
  }
}

TEST_P(NtruTest, ADamagedPolynomialIsNoticed) {
  for (const size_t at : {3, 200, 400, 850}) {
    Bytes damaged = known_.private_key;
    damaged[at] ^= 1;
    EXPECT_FALSE(scheme_.DerivePublicKey(damaged, BestIsa()).ok()) << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Ntru, NtruTest, testing::ValuesIn(NtruSchemes()));
INSTANTIATE_TEST_SUITE_P(Prime, NtruTest, testing::ValuesIn(NtruPrimeSchemes()));

}  // namespace
}  // namespace pqbatch::ntru
