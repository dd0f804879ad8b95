#include "core/schemes/lattice/schemes.h"

#include <gtest/gtest.h>

#include <cstring>

#include "core/base/constant_time.h"
#include "tests/support/testing.h"
#include "tests/support/vectors.h"

namespace pqbatch {
namespace {

ByteView next_random;

}  // namespace

// Fresh random bytes pass through here, so a test can choose them.
void Classify(const void* data, size_t size) {
  if (size == next_random.size()) std::memcpy(const_cast<void*>(data), next_random.data(), size);
}

namespace {

class LatticeTest : public testing::TestWithParam<const Scheme*> {
 protected:
  const Scheme& scheme_ = *GetParam();
  const KeyVector known_ = LoadVectors(scheme_.name()).front();
};

TEST_P(LatticeTest, TheSeedGivesTheKeyAndTheCoinsGiveTheCiphertext) {
  for (const Isa isa : SupportedIsas()) {
    SCOPED_TRACE(ExactIsaName(isa));
    const KeyPair key = scheme_.KeyFromSeed(known_.seed, isa).value();
    EXPECT_EQ(Hex(Sha256({key.public_key})), known_.public_key_sha256);
    EXPECT_EQ(Hex(key.private_key),
              Hex(scheme_.info().reusable ? known_.private_key : known_.seed));
    EXPECT_TRUE(scheme_.CheckKeyPair(key, isa).ok());
    size_t tried = 0;
    for (const CiphertextVector& item : known_.cases) {
      if (item.randomness.empty()) continue;
      ++tried;
      next_random = item.randomness;
      const Encapsulation sent = scheme_.Encapsulate(key.public_key, isa).value();
      next_random = {};
      EXPECT_EQ(Hex(sent.ciphertext), Hex(item.ciphertext));
      EXPECT_EQ(Hex(sent.secret), Hex(*item.shared_secret));
    }
    EXPECT_GT(tried, 0u);
  }
}

// In the secret, the public key and its hash.
TEST_P(LatticeTest, ADamagedKeyGivesNoPublicKey) {
  const size_t size = known_.private_key.size();
  for (const size_t at : {size_t{0}, size_t{1}, size - 100, size - 40}) {
    Bytes damaged = known_.private_key;
    damaged[at] ^= 1;
    EXPECT_FALSE(scheme_.DerivePublicKey(damaged, BestIsa()).ok()) << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Saber, LatticeTest, testing::ValuesIn(SaberSchemes()));
INSTANTIATE_TEST_SUITE_P(NewHope, LatticeTest, testing::ValuesIn(NewHopeSchemes()));

}  // namespace
}  // namespace pqbatch
