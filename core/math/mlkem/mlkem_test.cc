#include "core/math/mlkem/mlkem.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/math/mlkem/kernels/kernels.h"
#include "core/math/mlkem/known_answers.h"
#include "tests/support/testing.h"

namespace pqbatch::mlkem {
namespace {

struct Sent {
  Bytes ciphertext;
  Bytes secret;
};

Bytes Decapsulate(const PrivateKey& key, const std::vector<Bytes>& ciphertexts) {
  Bytes secrets(ciphertexts.size() * kSymmetricBytes);
  key.Decapsulate(std::vector<ByteView>(ciphertexts.begin(), ciphertexts.end()), secrets);
  return secrets;
}

Bytes WithBitFlipped(Bytes bytes, size_t bit) {
  bytes[bit / 8] ^= 1 << bit % 8;
  return bytes;
}

// Spec: ByteEncode. Returns the end of what it wrote.
uint8_t* Encode(const Poly& poly, int bits, uint8_t* out) {
  std::fill_n(out, EncodedBytes(bits), 0);
  for (int i = 0; i < kDegree * bits; ++i) {
    out[i / 8] |= (poly.coefficients[i / bits] >> i % bits & 1) << i % 8;
  }
  return out + EncodedBytes(bits);
}

MutableRows RowsOf(Bytes& bytes, size_t size) { return {bytes.data(), size, size}; }

// Spec: J(z || c).
Bytes RejectionSecret(ByteView seed, ByteView ciphertext) {
  Bytes secret(kSymmetricBytes);
  Shake256({seed.last(kSymmetricBytes), ciphertext}, secret);
  return secret;
}

class MlKemTest : public testing::TestWithParam<std::tuple<std::string, Isa>> {
 protected:
  // The ciphertexts end to end, and the secrets likewise.
  Sent Encapsulate(const PublicKey& key, ByteView messages) const {
    const size_t size = params_.ciphertext_bytes();
    Sent sent{Bytes(messages.size() / kSymmetricBytes * size), Bytes(messages.size())};
    key.Encapsulate(messages, RowsOf(sent.ciphertext, size), RowsOf(sent.secret, kSymmetricBytes));
    return sent;
  }

  const std::string name_ = std::get<0>(GetParam());
  const Params params_ = name_ == "mlkem512"   ? kMlKem512
                         : name_ == "mlkem768" ? kMlKem768
                                               : kMlKem1024;
  const Isa isa_ = std::get<1>(GetParam());
  TestRandom random_{1};
  const Bytes seed_ = random_.NextBytes(kKeySeedBytes);
  const PrivateKey key_{params_, isa_, ExpandKey(params_, isa_, seed_)};
};

INSTANTIATE_TEST_SUITE_P(All, MlKemTest,
                         testing::Combine(testing::Values("mlkem512", "mlkem768", "mlkem1024"),
                                          testing::ValuesIn(SupportedIsas())),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_" +
                                  ExactIsaName(std::get<1>(test.param));
                         });

TEST_P(MlKemTest, MatchesWholeCasesOfAnotherLibrary) {
  for (const char* round : {".0.", ".1."}) {
    const auto known = [&](const char* field) { return KnownAnswer(name_ + round + field); };
    const SecretBytes expanded = ExpandKey(params_, isa_, known("seed"));
    EXPECT_EQ(Hex(PublicKeyOf(params_, expanded)), Hex(known("public_key")));
    const Sent sent = Encapsulate(PublicKey(params_, isa_, known("public_key")), known("message"));
    EXPECT_EQ(Hex(sent.ciphertext), Hex(known("ciphertext")));
    EXPECT_EQ(Hex(sent.secret), Hex(known("secret")));
    EXPECT_EQ(Hex(Decapsulate(PrivateKey(params_, isa_, expanded),
                              {known("ciphertext"), known("damaged_ciphertext")})),
              Hex(known("secret")) + Hex(known("rejection_secret")));
  }
}

TEST_P(MlKemTest, ExpandsASeedAsAnotherLibraryDoes) {
  EXPECT_EQ(Hex(ExpandKey(params_, isa_, KnownAnswer(name_ + ".0.seed"))),
            Hex(KnownAnswer(name_ + ".0.expanded_key")));
}

// The rounds of tests/interop/mlkem/rounds.
TEST_P(MlKemTest, MatchesTenThousandRoundsOfAnotherLibrary) {
  Digest256 digest{};
  Bytes stream(100 + params_.ciphertext_bytes());
  const ByteView random = stream;
  for (uint32_t round = 0; round < 10000; ++round) {
    Shake256({AsBytes(name_), std::bit_cast<std::array<uint8_t, 4>>(round)}, stream);
    const SecretBytes expanded = ExpandKey(params_, isa_, random.first(kKeySeedBytes));
    const PrivateKey key(params_, isa_, expanded);
    const Sent sent = Encapsulate(key.public_key(), random.subspan(64, kSymmetricBytes));
    const size_t bit = Load<uint32_t>(&random[96]) % (8 * sent.ciphertext.size());
    const Bytes received = Decapsulate(key, {sent.ciphertext, WithBitFlipped(sent.ciphertext, bit),
                                             Bytes(random.begin() + 100, random.end())});
    digest =
        Sha256({digest, PublicKeyOf(params_, expanded), sent.ciphertext, sent.secret, received});
  }
  EXPECT_EQ(Hex(digest), Hex(KnownAnswer(name_ + ".digest_of_10000_rounds")));
}

// Most such damage still decrypts, so only the comparison of ciphertexts can see it.
TEST_P(MlKemTest, RejectsEveryFlippedBit) {
  const Sent sent = Encapsulate(key_.public_key(), random_.NextBytes(kSymmetricBytes));
  for (size_t bit = 0; bit < 8 * sent.ciphertext.size(); ++bit) {
    const Bytes damaged = WithBitFlipped(sent.ciphertext, bit);
    ASSERT_EQ(Decapsulate(key_, {damaged}), RejectionSecret(seed_, damaged)) << "bit " << bit;
  }
}

TEST_P(MlKemTest, GivesEachItemItsOwnSecretAtAnyBatchSize) {
  for (const size_t count : {0, 1, 2, 5, 8, 9, 15, 16, 17, 33, 255, 256, 257}) {
    std::vector<Bytes> ciphertexts;
    std::string expected;
    for (size_t i = 0; i < count; ++i) {
      Sent sent = Encapsulate(key_.public_key(), random_.NextBytes(kSymmetricBytes));
      if (random_.Below(3) == 0) {
        sent.ciphertext.back() ^= 0x80;
        sent.secret = RejectionSecret(seed_, sent.ciphertext);
      }
      ciphertexts.push_back(sent.ciphertext);
      expected += Hex(sent.secret);
    }
    ASSERT_EQ(Hex(Decapsulate(key_, ciphertexts)), expected) << count << " items";
  }
}

TEST_P(MlKemTest, MakesInABatchWhatItMakesAlone) {
  for (const size_t count : {0, 1, 3, 8, 15, 16, 17, 67}) {
    const Bytes seeds = random_.NextBytes(count * kKeySeedBytes);
    const Bytes messages = random_.NextBytes(count * kSymmetricBytes);
    std::string public_keys, ciphertexts, secrets;
    for (size_t i = 0; i < count; ++i) {
      const ByteView seed = ByteView(seeds).subspan(i * kKeySeedBytes, kKeySeedBytes);
      public_keys += Hex(PublicKeyOf(params_, ExpandKey(params_, isa_, seed)));
      const Sent sent =
          Encapsulate(key_.public_key(), {&messages[i * kSymmetricBytes], kSymmetricBytes});
      ciphertexts += Hex(sent.ciphertext);
      secrets += Hex(sent.secret);
    }
    Bytes derived(count * params_.public_key_bytes());
    DerivePublicKeys(params_, isa_, {seeds.data(), kKeySeedBytes, kKeySeedBytes},
                     RowsOf(derived, params_.public_key_bytes()), count);
    EXPECT_EQ(Hex(derived), public_keys) << count << " items";
    const Sent together = Encapsulate(key_.public_key(), messages);
    EXPECT_EQ(Hex(together.ciphertext), ciphertexts) << count << " items";
    EXPECT_EQ(Hex(together.secret), secrets) << count << " items";
  }
}

// When s is a vector of constants, decrypting needs no transform: each coefficient stands alone.
// Rejection hides what a crafted ciphertext decrypts to, so this calls the kernel.
TEST_P(MlKemTest, DecryptsExtremeAndRandomCoefficientsExactly) {
  const auto decompress = [](int y, int bits) { return (y * kQ + (1 << (bits - 1))) >> bits; };
  const Kernels& kernels = KernelsFor(isa_);
  for (int trial = 0; trial < 600; ++trial) {
    const auto draw = [&](int bits) {
      const size_t top = (1 << bits) - 1;
      const size_t choices[] = {top, top * random_.Below(2), random_.Below(top + 1)};
      return static_cast<uint16_t>(choices[trial % 3]);
    };
    Bytes ciphertext(params_.ciphertext_bytes() + kSlack, 0xff);
    uint8_t* end = ciphertext.data();
    Factor s[kMaxRank];
    Poly poly;
    int product[kDegree] = {};
    for (int j = 0; j < params_.rank; ++j) {
      const uint16_t constant = trial % 2 == 0 ? random_.Below(1 << 12) : kQ / 2 + trial % 4 / 2;
      for (int i = 0; i < kDegree; ++i) poly.coefficients[i] = i % 2 == 0 ? constant : 0;
      kernels.make_factor(poly, s[j]);
      for (int i = 0; i < kDegree; ++i) {
        poly.coefficients[i] = draw(params_.u_bits);
        product[i] += constant * decompress(poly.coefficients[i], params_.u_bits);
      }
      end = Encode(poly, params_.u_bits, end);
    }
    Bytes expected(kSymmetricBytes);
    for (int i = 0; i < kDegree; ++i) {
      poly.coefficients[i] = draw(params_.v_bits);
      const int w = (decompress(poly.coefficients[i], params_.v_bits) + kQ - product[i] % kQ) % kQ;
      expected[i / 8] |= (2 * w + kQ / 2) / kQ % 2 << i % 8;
    }
    Encode(poly, params_.v_bits, end);
    Bytes message(kSymmetricBytes);
    kernels.decrypt(params_, s, ciphertext.data(), message.data());
    ASSERT_EQ(Hex(message), Hex(expected)) << "trial " << trial;
  }
}

}  // namespace
}  // namespace pqbatch::mlkem
