// Encrypted messages, in each envelope.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>

#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "core/envelopes/hpke_suite.h"
#include "core/schemes/registry.h"
#include "core/simd/isa.h"
#include "tests/fuzz/parsers.h"
#include "tests/support/require.h"
#include "tests/support/schemes.h"

namespace pqbatch::checks {
namespace {

constexpr char kKeyId[] = "orders/1";
constexpr char kPlaintext[] = "plaintext";

// Every message is opened with this secret, so only what was sealed with it can come out. Zeros
// have no padding bit set, but are a point that X25519 refuses.
Encapsulation Sent(const Scheme& scheme) {
  return {Bytes(scheme.info().ciphertext_bytes, scheme.info().hpke_kem_id != 0 ? 9 : 0),
          SecretBytes(scheme.info().secret_bytes, 1)};
}

struct Contents {
  Bytes plaintext;
  Bytes exported;
  bool operator==(const Contents&) const = default;
};

absl::StatusOr<Bytes> Seal(const Addressee& to, const Binding& binding, Contents& contents) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(to));
  ASSIGN_OR_RETURN(const size_t size,
                   envelope->SealedBytes(to, contents.plaintext.size(), binding));
  Bytes message(size);
  contents.exported.resize(to.hpke ? to.hpke->export_length : 0);
  envelope->Seal(to, Sent(to.scheme), contents.plaintext, binding, message, contents.exported);
  return message;
}

// Opens `copies` of the message together, and requires that they agree.
std::optional<Contents> Open(const Addressee& to, ByteView message, const Binding& binding,
                             size_t copies) {
  const Envelope& envelope = *ValueOf(ChooseEnvelope(to));
  const auto parsed = envelope.Parse(to, message, binding);
  if (!parsed.ok()) return std::nullopt;
  const SecretBytes secret = Sent(to.scheme).secret;
  const Contents blank{Bytes(parsed->body.size()), Bytes(to.hpke ? to.hpke->export_length : 0)};
  std::vector<Contents> contents(copies, blank);
  std::vector<Opening> openings(copies);
  for (size_t i = 0; i < copies; ++i) {
    openings[i] = {*parsed, secret, contents[i].plaintext, contents[i].exported};
  }
  envelope.Open(to, openings);
  for (size_t i = 0; i < copies; ++i) {
    Require(openings[i].result == openings[0].result && contents[i] == contents[0],
            "a message has one result");
  }
  if (openings[0].result.ok()) return contents[0];
  Require(contents[0] == blank, "a failure leaves nothing");
  return std::nullopt;
}

Parser Messages(const Scheme* scheme, std::optional<HpkeOptions> hpke = {}) {
  const auto addressee = [scheme](const std::optional<HpkeOptions>& options) {
    return Addressee{*scheme, kKeyId, options ? &*options : nullptr, BestIsa()};
  };
  Contents sealed{Bytes(kPlaintext, std::end(kPlaintext)), {}};
  const Bytes seed = ValueOf(Seal(addressee(hpke), {}, sealed));
  const auto accepts = [=](ByteView input) {
    MessageKeyId(input).IgnoreError();
    const std::optional<Contents> opened = Open(addressee(hpke), input, {}, 1 + input.size() % 3);
    Require(!opened || *opened == sealed, "no forgery opens");
    return opened.has_value();
  };
  return {
      absl::StrCat("message-", scheme->name(), hpke ? absl::StrCat("-hpke", hpke->aead_id) : ""),
      accepts,
      {std::string(AsText(seed))}};
}

// The input is the KDF, the AEAD, the size of the batch, export_length, and the sizes of five
// fields, a byte each. The fields follow, and the rest is the plaintext. What is accepted must
// open.
Parser HpkeRoundTrips() {
  const auto accepts = [](ByteView input) {
    constexpr size_t kHeaderBytes = 9;
    if (input.size() < kHeaderBytes) return false;
    ByteView rest = input.subspan(kHeaderBytes);
    const auto field = [&](size_t size) {
      const ByteView taken = rest.first(std::min(size, rest.size()));
      rest = rest.subspan(taken.size());
      return taken;
    };
    const HpkeOptions options{input[0],        input[1] == 0xff ? 0xffffU : input[1],
                              field(input[4]), field(input[5]),
                              field(input[6]), input[3]};
    const Binding binding{field(input[7]), field(input[8])};
    const Addressee to{*ValueOf(FindScheme("xwing")), kKeyId, &options, BestIsa()};
    Contents sealed{{rest.begin(), rest.end()}, {}};
    const absl::StatusOr<Bytes> message = Seal(to, binding, sealed);
    if (!message.ok()) return false;
    Require(Open(to, *message, binding, 1 + input[2] % 40) == sealed, "what was sealed opens");
    return true;
  };
  std::vector<std::string> seeds;
  for (const hpke::Kdf& kdf : hpke::kKdfs) {
    for (const hpke::Aead& aead : hpke::kAeads) {
      const Bytes header = {
          static_cast<uint8_t>(kdf.id), static_cast<uint8_t>(aead.id), 9, 70, 32, 2, 3, 0, 5};
      seeds.push_back(std::string(AsText(header)) + std::string(aead.tag_bytes > 0 ? 60 : 42, 'x'));
    }
  }
  return {"hpke-options", accepts, seeds};
}

Parser HpkeSuites() {
  const auto accepts = [](ByteView input) {
    const auto options = ParseHpkeSuite(AsText(input));
    Require(options.status().message().size() < 1000, "an error is short");
    if (options.ok()) RequireOk(hpke::CheckOptions(*options));
    return options.ok();
  };
  return {"hpke-suite", accepts, {"hkdf-sha256,aes-128-gcm"}};
}

}  // namespace

std::vector<Parser> MessageParsers() {
  std::vector<Parser> parsers = {HpkeRoundTrips(), HpkeSuites()};
  for (const Scheme* scheme : RoutineSchemes()) parsers.push_back(Messages(scheme));
  for (const auto& [name, suite] : {std::pair{"xwing", "hkdf-sha256,aes-128-gcm"},
                                    {"dhkemx25519", "hkdf-sha384,aes-256-gcm"},
                                    {"mlkem768", "shake128,chacha20-poly1305"}}) {
    HpkeOptions options = ValueOf(ParseHpkeSuite(suite));
    options.export_length = 16;
    parsers.push_back(Messages(ValueOf(FindScheme(name)), options));
  }
  return parsers;
}

}  // namespace pqbatch::checks
