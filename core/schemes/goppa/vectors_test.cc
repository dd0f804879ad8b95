// Every Goppa scheme against its known answers, on every instruction set.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <iterator>

#include "core/base/hash.h"
#include "core/schemes/goppa/schemes.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch {
namespace {

using ::testing::HasSubstr;

const std::vector<const Scheme*>& GoppaSchemes() {
  static const auto* const kSchemes = [] {
    auto* all = new std::vector(ClassicMcElieceSchemes());
    for (const auto& family : {McBitsSchemes(), NtsKemSchemes()}) {
      all->insert(all->end(), family.begin(), family.end());
    }
    return all;
  }();
  return *kSchemes;
}

class GoppaVectorsTest : public ::testing::TestWithParam<const Scheme*> {
 protected:
  const Scheme& scheme = *GetParam();
  const KeyVector key = LoadVectors(scheme.name()).at(0);

  std::vector<const CiphertextVector*> WellFormedCases() const {
    std::vector<const CiphertextVector*> cases;
    for (const CiphertextVector& item : key.cases) {
      if (item.shared_secret) cases.push_back(&item);
    }
    return cases;
  }

  // The buffers are at odd addresses.
  void ExpectSecrets(const PreparedKey& prepared,
                     const std::vector<const CiphertextVector*>& batch) const {
    const size_t size = scheme.info().ciphertext_bytes;
    const size_t secret_bytes = scheme.info().secret_bytes;
    Bytes input(1);
    for (const auto* item : batch) {
      input.insert(input.end(), item->ciphertext.begin(), item->ciphertext.end());
    }
    std::vector<ByteView> ciphertexts;
    ciphertexts.reserve(batch.size());
    for (size_t i = 0; i < batch.size(); ++i) ciphertexts.emplace_back(&input[1 + i * size], size);
    Bytes output(1 + batch.size() * secret_bytes);
    prepared.Decapsulate(ciphertexts, std::span(output).subspan(1));
    for (size_t i = 0; i < batch.size(); ++i) {
      ASSERT_EQ(Hex({&output[1 + i * secret_bytes], secret_bytes}), Hex(*batch[i]->shared_secret))
          << batch[i]->kind << ", item " << i << " of " << batch.size();
    }
  }
};

TEST_P(GoppaVectorsTest, MakesTheKeyFromItsSeed) {
  for (const Isa isa : SupportedIsas()) {
    SCOPED_TRACE(ExactIsaName(isa));
    if (scheme.info().standard_seed) {
      const KeyPair pair = *scheme.KeyFromSeed(key.seed, isa);
      EXPECT_EQ(Hex(Sha256({pair.public_key})), key.public_key_sha256);
      EXPECT_EQ(Hex(pair.private_key), Hex(key.private_key));
    } else {
      EXPECT_EQ(Hex(Sha256({*scheme.DerivePublicKey(key.private_key, isa)})),
                key.public_key_sha256);
    }
  }
}

// One ciphertext always takes the single path, and 255 the batch path.
TEST_P(GoppaVectorsTest, DecapsulatesAloneAndAmongAnyNeighbours) {
  const auto cases = WellFormedCases();
  TestRandom random(3);
  for (const Isa isa : SupportedIsas()) {
    SCOPED_TRACE(ExactIsaName(isa));
    const auto prepared = *scheme.Prepare(key.private_key, isa);
    ExpectSecrets(*prepared, {});
    for (const auto* item : cases) ExpectSecrets(*prepared, {item});
    for (const size_t count : {255, 256, 257, 1000}) {
      std::vector<const CiphertextVector*> batch(count);
      for (auto& item : batch) item = cases[random.Below(cases.size())];
      ExpectSecrets(*prepared, batch);
    }
  }
}

TEST_P(GoppaVectorsTest, DecapsulatesEachCaseInEveryLane) {
  const auto cases = WellFormedCases();
  // The variants of one size share the engine's part in this.
  const bool variant = scheme.name().ends_with("f") || scheme.name().ends_with("pc");
  for (const Isa isa : variant ? std::vector{BestIsa()} : SupportedIsas()) {
    const auto prepared = *scheme.Prepare(key.private_key, isa);
    std::vector<const CiphertextVector*> batch;
    batch.reserve(cases.size() * kBatchWidth);
    for (size_t i = 0; i < cases.size() * kBatchWidth; ++i) {
      batch.push_back(cases[(i / kBatchWidth + i % kBatchWidth) % cases.size()]);
    }
    ExpectSecrets(*prepared, batch);
  }
}

// A lane that took any part of its neighbour's key would go wrong. Runs
// of 1 take the steps for each word, runs of 40 the large tables, and five items the single path.
TEST_P(GoppaVectorsTest, DecapsulatesAmongOtherKeys) {
  const auto cases = WellFormedCases();
  const size_t size = scheme.info().secret_bytes;
  ASSERT_LE(cases.size(), 120);
  // Any bytes decapsulate to something, which is all that the neighbours need.
  const Bytes other_key = TestRandom(5).NextBytes(key.private_key.size());
  for (const Isa isa : SupportedIsas()) {
    const std::unique_ptr<PreparedKey> prepared[] = {*scheme.Prepare(key.private_key, isa),
                                                     *scheme.Prepare(other_key, isa)};
    Bytes expected[2];
    for (const auto* item : cases) {
      expected[0].insert(expected[0].end(), item->shared_secret->begin(),
                         item->shared_secret->end());
      expected[1].resize(expected[0].size());
      prepared[1]->Decapsulate(std::array{ByteView(item->ciphertext)},
                               std::span(expected[1]).last(size));
    }
    for (const auto& [count, run] : {std::pair<size_t, size_t>{5, 1}, {256, 1}, {256, 40}}) {
      std::vector<const PreparedKey*> keys;
      std::vector<ByteView> ciphertexts;
      Bytes wanted;
      for (size_t i = 0, next[2] = {}; i < count; ++i) {
        const size_t which = 1 - i / run % 2;
        const size_t item = next[which]++ % cases.size();
        keys.push_back(prepared[which].get());
        ciphertexts.emplace_back(cases[item]->ciphertext);
        std::copy_n(&expected[which][item * size], size, std::back_inserter(wanted));
      }
      Bytes secrets(wanted.size());
      scheme.DecapsulateAcrossKeys(keys, ciphertexts, secrets);
      EXPECT_TRUE(secrets == wanted) << ExactIsaName(isa) << ": " << count << " in runs of " << run;
    }
  }
}

TEST_P(GoppaVectorsTest, RefusesExactlyTheMalformedCiphertexts) {
  for (const CiphertextVector& item : key.cases) {
    const absl::Status status = scheme.CheckCiphertext(item.ciphertext);
    EXPECT_EQ(status.ok(), item.shared_secret.has_value()) << item.kind;
    EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status));
  }
  EXPECT_THAT(scheme.CheckCiphertext(Bytes(7)).ToString(), HasSubstr("7 bytes"));
}

TEST_P(GoppaVectorsTest, EncapsulatesToTheDerivedPublicKey) {
  const Bytes public_key = *scheme.DerivePublicKey(key.private_key, BestIsa());
  EXPECT_EQ(Hex(Sha256({public_key})), key.public_key_sha256);
  const auto prepared = *scheme.Prepare(key.private_key, BestIsa());
  EXPECT_TRUE(scheme.CheckRoundTrip(key.private_key, *prepared, BestIsa()).ok());
  Bytes previous;
  for (int i = 0; i < 8; ++i) {
    const Encapsulation sent = *scheme.Encapsulate(public_key, BestIsa());
    EXPECT_TRUE(scheme.CheckCiphertext(sent.ciphertext).ok());
    EXPECT_NE(std::exchange(previous, sent.ciphertext), sent.ciphertext);
    const CiphertextVector item{
        "fresh", sent.ciphertext, Bytes(sent.secret.begin(), sent.secret.end()), {}, {}};
    ExpectSecrets(*prepared, {&item});
  }
}

INSTANTIATE_TEST_SUITE_P(All, GoppaVectorsTest, ::testing::ValuesIn(GoppaSchemes()),
                         [](const auto& info) { return info.param->name(); });

const Scheme& Named(std::string_view name) {
  return **std::ranges::find(GoppaSchemes(), name, &Scheme::name);
}

TEST(GoppaSchemesTest, NoticesDamageInEveryFieldOfAPrivateKey) {
  const std::pair<std::string, std::vector<size_t>> fields[] = {
      {"mceliece348864f", {0, 32, 40, 41, 168, 3000, 6491}},
      {"ntskem1264", {0, 1000, 1536, 3000, 3072, 9215, 9248, 328735}},
  };
  for (const auto& [name, offsets] : fields) {
    for (const size_t offset : offsets) {
      Bytes private_key = LoadVectors(name)[0].private_key;
      private_key[offset] ^= 0x80;
      EXPECT_THAT(Named(name).DerivePublicKey(private_key, BestIsa()).status().ToString(),
                  HasSubstr("damaged"))
          << name << ", byte " << offset;
    }
  }
}

TEST(GoppaSchemesTest, RefusesPaddingBitsInAPublicKey) {
  const Scheme& scheme = Named("mcbits4096t41");
  Bytes public_key(scheme.info().public_key_bytes);
  EXPECT_TRUE(scheme.CheckPublicKey(public_key).ok());
  public_key.back() = 0x10;
  EXPECT_THAT(scheme.Encapsulate(public_key, BestIsa()).status().ToString(),
              HasSubstr("padding bits set in row 491"));
}

TEST(GoppaSchemesTest, MakesTheSameWorkingNtsKemKeyOnEveryInstructionSet) {
  for (const char* name : {"ntskem1264", "ntskem1380", "ntskem13136"}) {
    const Scheme& scheme = Named(name);
    const Bytes seed = TestRandom(4).NextBytes(scheme.info().seed_bytes);
    const KeyPair pair = *scheme.KeyFromSeed(seed, BestIsa());
    EXPECT_EQ(*scheme.DerivePublicKey(pair.private_key, BestIsa()), pair.public_key);
    const auto prepared = *scheme.Prepare(pair.private_key, BestIsa());
    EXPECT_TRUE(scheme.CheckRoundTrip(pair.private_key, *prepared, BestIsa()).ok());
    for (const Isa isa : SupportedIsas()) {
      EXPECT_TRUE(scheme.KeyFromSeed(seed, isa)->private_key == pair.private_key);
    }
  }
}

}  // namespace
}  // namespace pqbatch
