#include "cli/io/text_forms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <string>
#include <vector>

#include "cli/io/bech32.h"
#include "tests/support/testing.h"
#include "util/testing.h"

namespace pqbatch::cli {
namespace {

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

std::string Wrapped(const std::string& text, size_t width, const std::string& separator) {
  std::string lines;
  for (size_t at = 0; at < text.size(); at += width) lines += text.substr(at, width) + separator;
  return lines;
}

std::string Utf16(const std::string& text, bool big_endian) {
  std::string wide;
  for (const char c : text) wide += big_endian ? std::string{0, c} : std::string{c, 0};
  return wide;
}

std::string Pem(const std::string& label, const std::string& base64) {
  return "-----BEGIN " + label + "-----\n" + Wrapped(base64, 64, "\n") + "-----END " + label +
         "-----\n";
}

absl::StatusOr<Decoded> Decode(const std::string& text) {
  return DecodeText(AsBytes(text), "PRIVATE KEY");
}

TEST(TextFormsTest, EveryFormGivesTheSameBytes) {
  TestRandom random(1);
  for (size_t size = 32; size < 200; ++size) {
    const Bytes bytes = random.NextBytes(size);
    const std::string raw(AsText(bytes));
    const std::string hex = Hex(bytes);
    const std::string base64 = absl::Base64Escape(raw);
    const std::string pem = Pem("PRIVATE KEY", base64);
    const std::vector<std::string> forms = {
        raw,
        hex,
        absl::AsciiStrToUpper(hex) + "\r\n",
        "0x" + hex,
        Wrapped(hex, 2, ":"),
        Wrapped(hex, 2, " "),
        "\n\n  " + Wrapped(hex, 61, " \t\r\n\r\n"),
        base64,
        "\"" + base64 + "\"\n",
        absl::WebSafeBase64Escape(raw),
        Wrapped(base64, 76, "\r"),
        "\xef\xbb\xbf" + base64 + "\r\n",
        base64 + "\xc2\xa0",
        base64 + "\r\n\x1a",
        "\xff\xfe" + Utf16(base64 + "\r\n", false),
        "\xfe\xff" + Utf16(hex, true),
        Utf16(pem, false),
        Utf16(base64, true),
        "\xff\xfe" + Utf16(hex + "\xa0", false),
        pem,
        "Bag Attributes: cl\xc3\xa9\n" + Pem("CERTIFICATE", "AAAA") + pem + "trailer\n",
    };
    for (const std::string& form : forms) {
      const absl::StatusOr<Decoded> decoded = Decode(form);
      ASSERT_TRUE(Succeeds(decoded)) << form;
      ASSERT_EQ(Hex(decoded->bytes), hex) << form;
    }
  }
}

TEST(TextFormsTest, RawBytesMayStartLikeText) {
  for (const std::string start : {"\xef\xbb\xbf", "\xff\xfe", "0x", "-----BEGIN "}) {
    const std::string raw = start + std::string(AsText(TestRandom(2).NextBytes(64)));
    EXPECT_EQ(AsText(Decode(raw).value().bytes), raw);
  }
  EXPECT_EQ(Decode(std::string(96, '\0')).value().bytes.size(), 96);
  const std::string sparse = "A" + std::string(94, '\0') + "B";
  EXPECT_EQ(AsText(Decode(sparse).value().bytes), sparse);
}

TEST(TextFormsTest, NamesWhatIsWrong) {
  const std::string pem = Pem("PRIVATE KEY", "QUJD");
  const std::pair<std::string, const char*> cases[] = {
      {"abc", "odd number"},
      {"a:b", "odd number"},
      {"QUJDR", "cut short"},
      {"QUJDRB", "cut short"},
      {"QQ==QQ==", "something added"},
      {"0011\n22?3", "line 2, column 3"},
      {"\xff\xfe" + Utf16("0011\n22?3", false), "line 2, column 3"},
      {std::string(40, 'Q') + "\xc3\xa9" + "QQ", "line 1, column 41"},
      {pem + pem, "more than one key"},
      {pem + Pem("PQBATCH PRIVATE KEY", "QUJD"), "more than one key"},
      {pem.substr(0, 35), "no END line"},
      {Pem("PRIVATE KEY", "QU*D"), "line 2, column 3"},
      {Pem("PUBLIC KEY", "QUJD"), "of a 'PUBLIC KEY', but this needs a 'PRIVATE KEY'"},
      {Pem("ENCRYPTED PRIVATE KEY", "QUJD"), "password"},
  };
  for (const auto& [text, error] : cases) EXPECT_TRUE(Fails(Decode(text), kInvalid, error)) << text;
  EXPECT_TRUE(Fails(DecodeText(AsBytes(pem)), kInvalid, "needs raw bytes"));
}

TEST(TextFormsTest, PemComesBackWithItsOwnNotesAndNoOtherBlocks) {
  const SecretBytes other = EncodePem({"other", "other/9"}, kPublicKeyLabel, Bytes(3, 1));
  for (size_t size = 1; size < 150; ++size) {
    const Bytes bytes = TestRandom(size).NextBytes(size);
    const SecretBytes pem = EncodePem({"xwing", "k/1"}, OwnPemLabel(kPrivateKeyLabel), bytes);
    const std::string block =
        Pem("PQBATCH PRIVATE KEY", absl::Base64Escape(std::string(AsText(bytes))));
    ASSERT_EQ(AsText(pem), "pqbatch-scheme: xwing\npqbatch-key-id: k/1\n" + block);
    const Decoded decoded = DecodeText(ConcatenateSecrets({other, pem}), kPrivateKeyLabel).value();
    ASSERT_EQ(Hex(decoded.bytes), Hex(bytes));
    ASSERT_EQ(decoded.notes.scheme + " " + decoded.notes.key_id, "xwing k/1");
    ASSERT_EQ(Decode(std::string(AsText(other)) + block).value().notes.key_id, "");
  }
}

// Texts that age wrote are tested in e2e/keys.
TEST(Bech32Test, ComesBackUnlessItIsCutOrChanged) {
  for (const char* prefix : {"key", "KEY-"}) {
    for (size_t size = 0; size < 12; ++size) {
      const Bytes bytes = TestRandom(size).NextBytes(size);
      const SecretBytes text = EncodeBech32(prefix, bytes);
      ASSERT_EQ(Hex(DecodeBech32(prefix, text).value()), Hex(bytes));
      for (size_t at = 0; at < text.size(); ++at) {
        EXPECT_FALSE(DecodeBech32(prefix, ByteView(text).first(at)));
        for (int bit = 0; bit < 8; ++bit) {
          SecretBytes changed = text;
          changed[at] ^= 1 << bit;
          EXPECT_FALSE(DecodeBech32(prefix, changed));
        }
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::cli
