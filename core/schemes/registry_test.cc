#include "core/schemes/registry.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/schemes/self_test.h"
#include "core/simd/isa.h"

namespace pqbatch {
namespace {

using ::testing::HasSubstr;

TEST(RegistryTest, FindsEachSchemeByItsOwnName) {
  EXPECT_EQ(AllSchemes().size(), 113);
  for (const Scheme* scheme : AllSchemes()) EXPECT_EQ(*FindScheme(scheme->name()), scheme);
}

TEST(RegistryTest, TakesOtherLibrariesSpellings) {
  const std::pair<const char*, const char*> spellings[] = {
      {"Classic-McEliece-348864f", "mceliece348864f"},
      {"ClassicMcEliece_6688128pcf", "mceliece6688128pcf"},
      {"BIKE-L1", "bikel1"},
      {"NTS-KEM-12-64", "ntskem1264"},
      {"ML-KEM-768", "mlkem768"},
      {"HQC-1 v5.1", "hqc1v5.1"},
      {"HQC-192-v5.1+ML-KEM-768", "hqc3v5.1+mlkem768"},
      {"X-Wing", "xwing"},
      {"MLKEM768-X25519", "xwing"},
      {"DHKEM(X25519, HKDF-SHA256)", "dhkemx25519"},
      {"Classic-McEliece-6688128f+ML-KEM-768", "mceliece6688128f+mlkem768"},
  };
  for (const auto& [spelling, name] : spellings) EXPECT_EQ((*FindScheme(spelling))->name(), name);
}

TEST(RegistryTest, NamesAnUnknownSchemeOnOneLine) {
  const absl::Status status = FindScheme("rsa\n").status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(status.ToString(), HasSubstr("unknown scheme 'rsa\\n'"));
}

TEST(RegistryTest, PointsFromOtherHybridsWithACurveToXWing) {
  for (const char* name : {"mlkem768+x25519", "X25519MLKEM768", "MLKEM768-P256", "mlkem1024+p384",
                           "SecP256r1MLKEM768", "SecP384r1MLKEM1024", "X25519Kyber768Draft00"}) {
    EXPECT_THAT(FindScheme(name).status().ToString(), HasSubstr("use xwing")) << name;
  }
}

TEST(RegistryTest, AsksForHqcsVersion) {
  for (const char* name : {"hqc1", "HQC-3", "hqc-256", "hqc5v5.0", "hqc3+mlkem768"}) {
    EXPECT_THAT(FindScheme(name).status().ToString(), HasSubstr("only 5.1 is here")) << name;
  }
}

TEST(RegistryTest, ARoundTripFailsUnderAnotherKey) {
  const Scheme& scheme = **FindScheme("mceliece348864f");
  KeyPair key = scheme.GenerateKey(BestIsa());
  const auto prepared = *scheme.Prepare(key.private_key, BestIsa());
  const Scheme& other = **FindScheme("mlkem768");
  const auto wrong = *other.Prepare(other.GenerateKey(BestIsa()).private_key, BestIsa());
  EXPECT_TRUE(scheme.CheckRoundTrip(key.private_key, *prepared, BestIsa()).ok());
  EXPECT_THAT(
      other.CheckRoundTrip(other.GenerateKey(BestIsa()).private_key, *wrong, BestIsa()).ToString(),
      HasSubstr("fails a round trip"));
}

TEST(SelfTest, PassesOnEveryInstructionSet) {
  for (const Isa isa : SupportedIsas()) EXPECT_EQ(SelfTest(isa), absl::OkStatus());
}

}  // namespace
}  // namespace pqbatch
