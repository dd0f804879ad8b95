#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "core/base/hash.h"
#include "study/signature_scheme.h"
#include "tests/support/testing.h"

namespace pqbatch::study {
namespace {

void ExpectVectors(const SignatureScheme& scheme, Isa isa) {
  SCOPED_TRACE(scheme.info().name + " on " + ExactIsaName(isa));
  const auto file =
      nlohmann::json::parse(std::ifstream("tests/vectors/" + scheme.info().name + ".json"));
  const auto& known = file.at("keys").at(0);
  const KeyPair key = scheme.GenerateKey(FromHex(known.at("seed")), isa, Silently);
  ASSERT_EQ(Hex(Sha256({key.private_key})), known.at("private_key_sha256").get<std::string>());
  ASSERT_EQ(Hex(Sha256({key.public_key})), known.at("public_key_sha256").get<std::string>());
  const Signer signer = scheme.Prepare(key.private_key, isa).value();
  for (const auto& item : known.at("cases")) {
    SCOPED_TRACE(item.at("kind").get<std::string>());
    const Bytes message = FromHex(item.at("message"));
    const Bytes signature = FromHex(item.at("signature"));
    EXPECT_EQ(scheme.Verify(key.public_key, message, signature, isa), item.at("valid").get<bool>());
    if (!item.value("signer", false)) continue;
    EXPECT_EQ(signer(message, FromHex(item.value("signing_seed", "")), Silently), signature);
  }
}

TEST(SignaturesTest, EverySchemePassesItsVectorsOnEveryInstructionSet) {
  for (const SignatureScheme* scheme : SignatureSchemes()) {
    for (const Isa isa : SupportedIsas()) ExpectVectors(*scheme, isa);
  }
}

TEST(SignaturesTest, FreshSignaturesAreValidAndDamagedOnesAreNot) {
  TestRandom random(1);
  for (const SignatureScheme* scheme : {&Glp512(), &Cfs12t6()}) {
    for (int round = 0; round < 100; ++round) {
      const Isa isa = SupportedIsas()[round % SupportedIsas().size()];
      const KeyPair key = scheme->GenerateKey(random.NextBytes(kSeedBytes), isa, Silently);
      const Bytes message = random.NextBytes(round);
      Bytes signature = scheme->Prepare(key.private_key, isa)
                            .value()(message, random.NextBytes(kSeedBytes), Silently);
      const auto valid = [&](ByteView bytes) {
        return scheme->Verify(key.public_key, message, bytes, BestIsa());
      };
      ASSERT_TRUE(valid(signature)) << scheme->info().name << ", round " << round;
      EXPECT_FALSE(valid(ByteView(signature).first(random.Below(signature.size()))));
      EXPECT_FALSE(valid(random.NextBytes(signature.size())));
      // GLP's codes and slots, from byte 1,044 on, can change without harm.
      signature[random.Below(std::min<size_t>(signature.size(), 1044))] ^= 1 << random.Below(8);
      EXPECT_FALSE(valid(signature));
    }
  }
}

TEST(SignaturesTest, GlpRefusesAKeyThatIsNotTernary) {
  Bytes key(Glp512().info().private_key_bytes);
  EXPECT_TRUE(Glp512().Prepare(key, BestIsa()).ok());
  key.back() = 0xc0;
  EXPECT_FALSE(Glp512().Prepare(key, BestIsa()).ok());
}

}  // namespace
}  // namespace pqbatch::study
