#include <numeric>
#include <string>
#include <vector>

#include "core/simd/isa.h"
#include "keystore/key_directory.h"
#include "keystore/key_file.h"
#include "keystore/key_forms.h"
#include "keystore/key_id.h"
#include "keystore/state_file.h"
#include "tests/support/testing.h"
#include "util/testing.h"

namespace pqbatch {
namespace {

using absl::StatusCode;

// Written by the first release. Never regenerate it. Version N of "orders" is the mlkem768 key of
// the seed Counting(N - 1, 64); version 2 is under the wrapping key Counting(100, 32).
constexpr char kVersion1[] = "tests/fixtures/key-files-1";
// The same keys in the same states, in format 2. Version 1 was disabled and enabled again.
constexpr char kVersion2[] = "tests/fixtures/key-files-2";

Bytes Counting(uint8_t first, size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

std::string Fixture(const std::string& name, const char* directory = kVersion1) {
  return Contents(directory + ("/" + name));
}

// The file with its checksum made right again.
std::string Resealed(std::string file) {
  file.resize(file.size() - 32);
  return file.append(AsText(Sha256({AsBytes(file)})));
}

TEST(KeyIdTest, TakesOneSpellingOfEachId) {
  EXPECT_EQ(ParseKeyId("a_b-9/12").value(), (KeyId{"a_b-9", 12}));
  EXPECT_TRUE(Succeeds(ParseKeyId(std::string(63, 'a') + "/999999999")));
  EXPECT_FALSE(IsKeyName(std::string(64, 'a')));
  for (const char* bad : {"", "/1", "a/", "a/0", "a/01", "a/+1", "a/-1", "a/1 ", "a/1/2", "A/1",
                          "-a/1", "../1", "a.b/1", "a\n/1", "a/1000000000", "a/4294967297"}) {
    EXPECT_TRUE(Fails(ParseKeyId(bad), StatusCode::kInvalidArgument)) << bad;
  }
  EXPECT_TRUE(Fails(ParseKeyId("orders"), StatusCode::kInvalidArgument, "bare name"));
}

TEST(KeyIdTest, HasOneFileName) {
  EXPECT_EQ(KeyFileName({"orders", 3}), "orders.3.key");
  EXPECT_EQ(ParseKeyFileName("orders.3.key"), (KeyId{"orders", 3}));
  for (const char* bad : {".key", "orders.key", "orders.03.key", "a.b.3.key", "orders.3.key~"}) {
    EXPECT_FALSE(ParseKeyFileName(bad)) << bad;
  }
}

TEST(StoredFormatTest, ReadsTheKeyFilesOfEachVersion) {
  const WrappingKey wrapping_keys[] = {WrappingKey(Counting(0, 32)),
                                       WrappingKey(Counting(100, 32))};
  for (const char* directory : {kVersion1, kVersion2}) {
    for (const uint32_t version : {1, 2, 3}) {
      const StoredKeyPtr key = ReadStoredKey(directory, {"orders", version}, wrapping_keys).value();
      EXPECT_EQ(key->scheme->name(), "mlkem768");
      EXPECT_EQ(Hex(key->private_key), Hex(Counting(version - 1, 64)));
      EXPECT_TRUE(Succeeds(RebuildPublicKey(*key, BestIsa())));
    }
  }
}

TEST(StoredFormatTest, ReadsTheStateOfEachVersion) {
  for (const char* directory : {kVersion1, kVersion2}) {
    const NameState state = ReadState(directory, "orders").value();
    EXPECT_EQ(state.primary.value, 2);
    for (const uint32_t version : {1, 2, 3}) EXPECT_EQ(state.IsDisabled(version), version == 3);
    ASSERT_EQ(state.destroyed.size(), 1);
    EXPECT_EQ(state.destroyed.at(4).scheme, "mlkem768");
    EXPECT_EQ(state.destroyed.at(4).fingerprint,
              "5ba886ca337b2a107f84f9b581461940a60bc6930234ff54a733b1e962b8d6f2");
  }
  EXPECT_EQ(ReadState(kVersion1, "orders")->destroyed.at(4).create_time,
            absl::FromUnixSeconds(1798183026));
}

TEST(StoredFormatTest, OnlyVersion2NeedsAState) {
  EXPECT_EQ(ReadNameFiles(kVersion1, "orders")->needed_generation, kNoStateFile);
  const NameFiles files = ReadNameFiles(kVersion2, "orders").value();
  EXPECT_EQ(files.needed_generation, files.state->generation);
  EXPECT_EQ(ReadKeyMetadata(kVersion2, {"orders", 1})->state_generation, kFirstGeneration);
  EXPECT_EQ(ReadKeyMetadata(kVersion2, {"orders", 3})->state_generation,
            files.state->primary.generation);
}

TEST(KeyFileTest, StillWritesVersion1) {
  const std::string bytes = Fixture("orders.1.key");
  const KeyFile file = ParseKeyFile(AsBytes(bytes)).value();
  EXPECT_EQ(AsText(EncodeKeyFile(file.metadata, Counting(0, 64), nullptr)), bytes);
}

TEST(KeyFileTest, EncryptsAfreshEachTime) {
  const std::string plain = Fixture("orders.1.key");
  const KeyMetadata metadata = ParseKeyFile(AsBytes(plain))->metadata;
  const WrappingKey wrapping_key(Counting(7, 32));
  const SecretBytes first = EncodeKeyFile(metadata, Counting(0, 64), &wrapping_key);
  const SecretBytes second = EncodeKeyFile(metadata, Counting(0, 64), &wrapping_key);
  EXPECT_NE(Hex(ParseKeyFile(first)->body), Hex(ParseKeyFile(second)->body));
  EXPECT_EQ(Hex(first).find(Hex(Counting(0, 8))), std::string::npos);
  EXPECT_EQ(Hex(ExtractPrivateKey(*ParseKeyFile(first), {&wrapping_key, 1}).value()),
            Hex(Counting(0, 64)));
}

TEST(KeyFileTest, TellsAMissingWrappingKeyFromAWrongOne) {
  const std::string bytes = Fixture("orders.2.key");
  const KeyFile file = ParseKeyFile(AsBytes(bytes)).value();
  const WrappingKey wrong(Counting(0, 32));
  EXPECT_TRUE(Fails(ExtractPrivateKey(file, {}), StatusCode::kUnauthenticated, "give its"));
  EXPECT_TRUE(Fails(ExtractPrivateKey(file, {&wrong, 1}), StatusCode::kUnauthenticated, "another"));
}

TEST(KeyFileTest, NoticesEveryFlipAndEveryCut) {
  for (const std::string& good :
       {Fixture("orders.1.key"), Fixture("orders.2.key"), Fixture("orders.2.key", kVersion2)}) {
    for (size_t at = 0; at < good.size(); ++at) {
      std::string bad = good;
      bad[at] ^= 1;
      EXPECT_TRUE(Fails(ParseKeyFile(AsBytes(bad)), StatusCode::kDataLoss)) << at;
      EXPECT_TRUE(Fails(ParseKeyFile(AsBytes(good).first(at)), StatusCode::kDataLoss)) << at;
      if (at < 32) continue;
      EXPECT_FALSE(ParseKeyFile(AsBytes(Resealed(good.substr(0, at)))).ok()) << at;
    }
  }
}

TEST(KeyFileTest, EncryptionCoversTheWholeHeader) {
  const std::string good = Fixture("orders.2.key", kVersion2);
  const WrappingKey wrapping_key(Counting(100, 32));
  for (size_t at = 0; at < good.size() - 32; ++at) {
    std::string bad = good;
    bad[at] ^= 1;
    bad = Resealed(bad);
    const absl::StatusOr<KeyFile> file = ParseKeyFile(AsBytes(bad));
    EXPECT_FALSE(file.ok() && ExtractPrivateKey(*file, {&wrapping_key, 1}).ok()) << at;
  }
}

TEST(KeyFileTest, TellsALaterFormatFromDamage) {
  for (const size_t at : {8, 10}) {
    std::string later = Fixture("orders.1.key");
    later[at] = 3;
    EXPECT_TRUE(
        Fails(ParseKeyFile(AsBytes(Resealed(later))), StatusCode::kUnimplemented, "upgrade"));
  }
}

TEST(StateFileTest, NoticesEveryFlipAndEveryCut) {
  const std::string good = Fixture("orders.state");
  for (size_t at = 0; at < good.size(); ++at) {
    std::string bad = good;
    bad[at] ^= 1;
    EXPECT_TRUE(Fails(ParseStateFile(bad), StatusCode::kDataLoss)) << at;
    EXPECT_TRUE(Fails(ParseStateFile(good.substr(0, at)), StatusCode::kDataLoss)) << at;
  }
}

TEST(StateFileTest, IgnoresNoLine) {
  const auto parse = [](const std::string& text) {
    return ParseStateFile(text + "sha256 " + Hex(Sha256({AsBytes(text)})) + "\n");
  };
  EXPECT_TRUE(Succeeds(parse("pqbatch-state 1\nname a\nprimary 1\n")));
  EXPECT_TRUE(
      Fails(parse("pqbatch-state 1\nname a\nprimary 1\nrevoked 1\n"), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(parse("pqbatch-state 1\nname a\n"), StatusCode::kDataLoss));
  EXPECT_TRUE(Fails(parse("pqbatch-state 3\nname a\nprimary 1\n"), StatusCode::kUnimplemented));

  const std::string format2 = "pqbatch-state 2\nname a\n";
  EXPECT_TRUE(Succeeds(parse(format2 + "generation 5\nprimary 1 0\nenabled 1 5\n")));
  for (const char* bad :
       {"primary 1\n", "generation 1\nprimary 1 0\n", "generation 5\nprimary 1 6\n",
        "generation 5\nprimary 1 0\ndisabled 1 4\nenabled 1 5\n",
        "generation 1000000000000000000\nprimary 1 0\n"}) {
    EXPECT_TRUE(Fails(parse(format2 + bad), StatusCode::kDataLoss)) << bad;
  }
  EXPECT_TRUE(
      Fails(parse("pqbatch-state 1\nname a\nprimary 1\nenabled 1\n"), StatusCode::kDataLoss));
}

}  // namespace
}  // namespace pqbatch
