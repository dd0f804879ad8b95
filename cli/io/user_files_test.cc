// Files that other libraries really wrote are tested in e2e/keys.
#include "cli/io/user_files.h"

#include <absl/strings/escaping.h>

#include <string>

#include "core/schemes/registry.h"
#include "tests/support/testing.h"
#include "util/testing.h"

namespace pqbatch::cli {
namespace {

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

const Scheme& Named(const char* name) { return *FindScheme(name).value(); }

Bytes Random(size_t size) { return TestRandom(size).NextBytes(size); }

// The seed form of PKCS#8, for the ML-KEM set that has this number.
Bytes SeedPkcs8(const char* number, const Bytes& seed) {
  return FromHex("3054020100300b06096086480165030404" + (number + ("04428040" + Hex(seed))));
}

TEST(UserFilesTest, ASizeMismatchNamesBothSizesAndTheLikelyCause) {
  const std::pair<size_t, const char*> cases[] = {
      {524160, "that is the size of its public key"},
      {6492, "that is the size for another set: mceliece348864 or"},
      {13568, "that is the size in an earlier round"},
      {261120, "that is the size of a public key of mceliece348864"},
      {32, "that is the size of its seed"},
      {9000, "it may be cut short"},
      {0, "it is empty"},
  };
  for (const auto& [size, cause] : cases) {
    EXPECT_TRUE(Fails(ParsePrivateKey(Random(size), Named("mceliece460896")), kInvalid,
                      "it holds " + std::to_string(size) +
                          " bytes, but mceliece460896 takes a private key of 13608; " + cause));
  }
  Bytes echoed = Random(96);
  echoed.push_back('\n');
  EXPECT_TRUE(Fails(ParseCiphertext(echoed, Named("mceliece348864")), kInvalid, "line end"));
  EXPECT_TRUE(Fails(ParseCiphertext(Random(128), Named("mceliece348864")), kInvalid, "pc variant"));
}

TEST(UserFilesTest, TextOfJustTheRawSizeIsStillText) {
  EXPECT_TRUE(Fails(ParsePrivateKey(AsBytes(Hex(Random(32))), Named("mlkem768")), kInvalid,
                    "32 bytes as hex"));
  const std::string base64 = absl::Base64Escape(std::string(AsText(Random(96))));
  EXPECT_TRUE(Fails(ParseCiphertext(AsBytes(base64), Named("mceliece348864pc")), kInvalid,
                    "96 bytes as base64"));
}

TEST(UserFilesTest, ASeedOfTheRightSizeIsRaw) {
  const Scheme& scheme = Named("mceliece348864");
  EXPECT_EQ(Hex(ParseSeed(Bytes(32, 'a'), scheme).value()), Hex(Bytes(32, 'a')));
  EXPECT_EQ(Hex(ParseSeed(Bytes(64, 'a'), scheme).value()), Hex(Bytes(32, 0xaa)));
  EXPECT_TRUE(Fails(ParseSeed(Random(33), scheme), kInvalid, "33 bytes"));
}

TEST(UserFilesTest, AWrappingKeyIsNoPassword) {
  const Bytes key = Random(32);
  EXPECT_EQ(ParseWrappingKey(AsBytes(Hex(key) + "\n")).value().id(), WrappingKey(key).id());
  EXPECT_TRUE(Fails(ParseWrappingKey(AsBytes("correct horse battery staple !!!")), kInvalid));
  EXPECT_TRUE(Fails(ParseWrappingKey(AsBytes(Hex(Random(16)))), kInvalid, "16 bytes as hex"));
}

TEST(UserFilesTest, ABlankFileIsCalledEmpty) {
  for (const char* blank : {"", "\xef\xbb\xbf\r\n"}) {
    EXPECT_TRUE(Fails(ParsePublicBytes(AsBytes(blank)), kInvalid, "it is empty"));
    EXPECT_TRUE(Fails(ParseKeyMarks(AsBytes(blank)), kInvalid, "it is empty"));
    EXPECT_TRUE(Fails(ParseWrappingKey(AsBytes(blank)), kInvalid, "0 bytes, but"));
  }
}

TEST(UserFilesTest, ChecksPaddingBits) {
  EXPECT_TRUE(Fails(ParseCiphertext(Bytes(62, 0xff), Named("mcbits4096t41")), kInvalid, "padding"));
  EXPECT_TRUE(Fails(ParsePublicKey(Bytes(1541, 0xff), Named("bikel1")), kInvalid, "padding"));
}

TEST(UserFilesTest, TheAlgorithmMustBeTheSchemeThatWasAskedFor) {
  const Bytes seed = Random(64);
  const Scheme& scheme = Named("mlkem768");
  EXPECT_EQ(Hex(ParsePrivateKey(SeedPkcs8("02", seed), scheme).value().key), Hex(seed));
  EXPECT_TRUE(
      Fails(ParsePrivateKey(SeedPkcs8("03", seed), scheme), kInvalid, "--scheme mlkem1024"));
  EXPECT_TRUE(Fails(ParsePrivateKey(SeedPkcs8("01", seed), scheme), kInvalid, "--scheme mlkem512"));
  EXPECT_TRUE(Fails(ParsePrivateKey(SeedPkcs8("09", seed), scheme), kInvalid, "101.3.4.4.9"));
  EXPECT_TRUE(Fails(ParsePublicKey(SeedPkcs8("02", seed), scheme), kInvalid, "is a private key"));
}

TEST(UserFilesTest, NoCutOrChangedHeaderGivesAnotherKey) {
  const Bytes seed = Random(64);
  const Bytes der = SeedPkcs8("02", seed);
  for (size_t at = 0; at < der.size(); ++at) {
    EXPECT_FALSE(ParsePrivateKey(ByteView(der).first(at), Named("mlkem768")).ok()) << at;
    for (int bit = 0; bit < 8 && at < der.size() - seed.size(); ++bit) {
      Bytes changed = der;
      changed[at] ^= 1 << bit;
      const absl::StatusOr<PrivateKeyFile> key = ParsePrivateKey(changed, Named("mlkem768"));
      EXPECT_TRUE(!key.ok() || Hex(key->key) == Hex(seed)) << at;
    }
  }
}

}  // namespace
}  // namespace pqbatch::cli
