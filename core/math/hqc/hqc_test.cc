#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <string>
#include <tuple>

#include "core/math/hqc/kem.h"
#include "core/math/hqc/kernels/kernels.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch::hqc {
namespace {

// More than a group, and no multiple of a vector's lanes.
constexpr size_t kMany = kGroupSize + 11;

const Params& SetOf(int number) {
  if (number == 1) return kHqc1;
  return number == 3 ? kHqc3 : kHqc5;
}

class HqcTest : public testing::TestWithParam<std::tuple<int, Isa>> {
 protected:
  const std::string name_ = "hqc" + std::to_string(std::get<int>(GetParam())) + "v5.1";
  const Params& params_ = SetOf(std::get<int>(GetParam()));
  const Isa isa_ = std::get<Isa>(GetParam());
  const Kernels& kernels_ = KernelsFor(isa_);
  TestRandom random_{params_.length};
};

TEST_P(HqcTest, MakesTheKnownKeysAndCiphertextsAndDecryptsDamagedOnes) {
  size_t sent = 0;
  size_t decrypted = 0;
  for (const KeyVector& known : LoadVectors(name_)) {
    const Bytes public_key = DerivePublicKey(params_, isa_, known.seed);
    EXPECT_EQ(Hex(Sha256({public_key})), known.public_key_sha256);
    const PublicKey sender = PreparePublicKey(params_, isa_, public_key);
    const PrivateKey key = PreparePrivateKey(params_, isa_, known.seed);
    for (const CiphertextVector& item : known.cases) {
      if (!item.decoded_message.empty()) {
        EXPECT_EQ(Hex(DecryptForTests(key, item.ciphertext)), Hex(item.decoded_message))
            << item.kind;
        ++decrypted;
      }
      if (item.randomness.empty()) continue;
      const SecretBytes coins =
          ConcatenateSecrets({item.randomness, ByteView(item.ciphertext).last(kSaltBytes)});
      Bytes ciphertext(params_.ciphertext_bytes());
      Bytes secret(kSecretBytes);
      Encapsulate(sender, {coins.data(), 0, coins.size()},
                  {ciphertext.data(), 0, ciphertext.size()}, {secret.data(), 0, secret.size()}, 1);
      EXPECT_TRUE(ciphertext == item.ciphertext) << item.kind;
      EXPECT_EQ(secret, item.shared_secret) << item.kind;
      ++sent;
    }
  }
  EXPECT_GT(sent, 0u);
  EXPECT_GT(decrypted, 0u);
}

TEST_P(HqcTest, TakesKnownAndFreshCiphertextsInEveryLaneOfALongBatch) {
  const KeyVector known = LoadVectors(name_).front();
  const PrivateKey key = PreparePrivateKey(params_, isa_, known.seed);
  const size_t coin_bytes = params_.message_bytes + kSaltBytes;
  const size_t size = params_.ciphertext_bytes();
  const Bytes coins = random_.NextBytes(kMany * coin_bytes);
  Bytes fresh(kMany * size);
  Bytes expected(kMany * kSecretBytes);
  Encapsulate(key.public_key, {coins.data(), coin_bytes, coin_bytes}, {fresh.data(), size, size},
              {expected.data(), kSecretBytes, kSecretBytes}, kMany);
  std::vector<ByteView> ciphertexts(kMany);
  for (size_t i = 0; i < kMany; ++i) {
    ciphertexts[i] = {&fresh[i * size], size};
    if (i % 3 == 0) continue;
    const CiphertextVector& item = known.cases[i % known.cases.size()];
    ciphertexts[i] = item.ciphertext;
    std::ranges::copy(item.shared_secret.value_or(Bytes()), &expected[i * kSecretBytes]);
  }
  Bytes secrets(expected.size());
  Decapsulate(key, ciphertexts, secrets);
  EXPECT_EQ(Hex(secrets), Hex(expected));
  Decapsulate(key, {}, {});
}

TEST_P(HqcTest, CorrectsTheKnownWordsAloneAndTogether) {
  const std::vector<WordVector> known = LoadWordVectors(name_);
  ASSERT_FALSE(known.empty());
  const auto expect_corrected = [&](size_t first, size_t count) {
    Bytes words;
    for (size_t i = first; i < first + count; ++i) {
      std::ranges::copy(known[i % known.size()].received, std::back_inserter(words));
    }
    kernels_.correct(params_, words.data(), count);
    for (size_t i = 0; i < count; ++i) {
      EXPECT_EQ(Hex(ByteView(words).first((i + 1) * params_.symbols).last(params_.message_bytes)),
                Hex(known[(first + i) % known.size()].message));
    }
  };
  for (size_t i = 0; i < known.size(); ++i) expect_corrected(i, 1);
  expect_corrected(0, kMany);
}

// Some of this many words have a discrepancy that is zero by chance.
TEST_P(HqcTest, CorrectsEachNumberOfErrorsUpToT) {
  constexpr size_t kWords = 2000;
  const size_t n = params_.symbols;
  Bytes sent = random_.NextBytes(kWords * n);
  kernels_.write_parity(params_, sent.data(), kWords);
  Bytes words = sent;
  for (size_t i = 0; i < kWords; ++i) {
    for (size_t left = i % (params_.parity_symbols() / 2 + 1); left > 0;) {
      const size_t at = i * n + random_.Below(n);
      if (words[at] != sent[at]) continue;
      words[at] ^= 1 + random_.Below(255);
      --left;
    }
  }
  kernels_.correct(params_, words.data(), kWords);
  kernels_.write_parity(params_, words.data(), kWords);
  EXPECT_TRUE(words == sent);
}

// By the definition, with no transform.
uint8_t NearestSymbol(ByteView blocks) {
  int best = 0;
  unsigned symbol = 0;
  for (unsigned low = 0; low < 128; ++low) {
    int agreement = 0;
    for (unsigned j = 0; j < 8 * blocks.size(); ++j) {
      agreement += ((blocks[j / 8] >> j % 8) ^ std::popcount(low & (j ^ 7))) % 2 == 0 ? 1 : -1;
    }
    if (std::abs(agreement) <= best) continue;
    best = std::abs(agreement);
    symbol = agreement < 0 ? low + 128 : low;
  }
  return symbol;
}

// Random blocks often lie equally near to several codewords.
TEST_P(HqcTest, DecodesEachCodewordAndRandomBlocksToTheNearestSymbol) {
  const size_t size = params_.copies * kBlockBytes;
  Bytes expected(256);
  std::iota(expected.begin(), expected.end(), 0);
  Bytes blocks(256 * size);
  kernels_.add_blocks(params_.copies, expected.data(), 256, blocks.data());
  for (size_t i = 0; i < kMany; ++i) {
    const Bytes noise = random_.NextBytes(size);
    blocks.insert(blocks.end(), noise.begin(), noise.end());
    expected.push_back(NearestSymbol(noise));
  }
  Bytes symbols(expected.size());
  kernels_.decode_blocks(params_.copies, blocks.data(), symbols.size(), symbols.data());
  EXPECT_EQ(Hex(symbols), Hex(expected));
}

INSTANTIATE_TEST_SUITE_P(, HqcTest,
                         testing::Combine(testing::Values(1, 3, 5),
                                          testing::ValuesIn(SupportedIsas())),
                         [](const auto& info) {
                           return std::to_string(std::get<int>(info.param)) + "_" +
                                  ExactIsaName(std::get<Isa>(info.param));
                         });

TEST(SparseKeyTest, MatchesTheSpecificationEvenWhenItsFirstReadIsTooShort) {
  constexpr size_t kFirstRead = 408;
  TestRandom random(1);
  size_t longest = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Bytes seed = random.NextBytes(kSeedBytes);
    Bytes stream(2 * kFirstRead);
    Shake256({seed}, stream);
    const SparseKey key = SampleSparseKey(kHqc1, seed);
    size_t at = 0;
    for (const gf2x::Exponents* got : {&key.y, &key.x}) {
      std::vector<uint32_t> expected;
      for (; expected.size() < kHqc1.key_weight; at += 3) {
        const uint32_t draw = Load<uint32_t>(&stream[at]) & 0xffffff;
        const uint32_t exponent = draw % kHqc1.length;
        if (draw - exponent + kHqc1.length <= 1 << 24 &&
            std::ranges::count(expected, exponent) == 0) {
          expected.push_back(exponent);
        }
      }
      ASSERT_EQ(std::vector(got->values, got->values + got->count), expected);
    }
    longest = std::max(longest, at);
  }
  EXPECT_GT(longest, kFirstRead);
}

}  // namespace
}  // namespace pqbatch::hqc
