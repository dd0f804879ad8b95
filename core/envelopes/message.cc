#include "core/envelopes/message.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <string>

#include "core/base/aead.h"
#include "core/base/hash.h"
#include "core/base/status.h"

namespace pqbatch {
namespace {

constexpr uint8_t kFormatVersion = 1;
constexpr size_t kPrefixBytes = 2;  // The version, and the length of the key id.

bool IsMcBits(const Scheme& scheme) {
  return scheme.info().message_format == MessageFormat::kMcBits;
}

SecretBytes MessageKey(ByteView secret) {
  SecretBytes key(kChaChaKeyBytes);
  Shake256({AsBytes("pqbatch message 1"), secret}, key);
  return key;
}

Bytes Join(ByteView first, ByteView second) {
  Bytes joined(first.size() + second.size());
  std::ranges::copy(second, std::ranges::copy(first, joined.begin()).out);
  return joined;
}

Bytes SealMcBits(const Encapsulation& encapsulation, ByteView plaintext) {
  Bytes message(kTagBytes + encapsulation.ciphertext.size() + plaintext.size());
  const MutableByteView out(message);
  std::ranges::copy(encapsulation.ciphertext, out.begin() + kTagBytes);
  SalsaSeal(encapsulation.secret, plaintext, out.last(plaintext.size()), out.first(kTagBytes));
  return message;
}

Bytes SealStandard(std::string_view key_id, const Encapsulation& encapsulation, ByteView plaintext,
                   ByteView associated_data) {
  const uint8_t prefix[kPrefixBytes] = {kFormatVersion, static_cast<uint8_t>(key_id.size())};
  const Bytes header = Join(Join(prefix, AsBytes(key_id)), encapsulation.ciphertext);
  Bytes message(header.size() + plaintext.size() + kTagBytes);
  const MutableByteView out(message);
  std::ranges::copy(header, out.begin());
  ChaChaSeal(MessageKey(encapsulation.secret), Join(header, associated_data), plaintext,
             out.subspan(header.size(), plaintext.size()), out.last(kTagBytes));
  return message;
}

absl::Status CheckHeader(std::string_view key_id, ByteView message) {
  ASSIGN_OR_RETURN(const std::string_view named, MessageKeyId(message));
  if (named == key_id) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the message was encrypted for key '%s', not '%s'; decrypt it with the key that it names",
      absl::CHexEscape(std::string(named)), std::string(key_id)));
}

}  // namespace

absl::Status CheckPlaintext(const Scheme& scheme, size_t plaintext_bytes,
                            ByteView associated_data) {
  if (plaintext_bytes > kMaxPlaintextBytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the plaintext is %d bytes, but the limit is %d; for more, encapsulate a secret and "
        "encrypt under it yourself",
        plaintext_bytes, kMaxPlaintextBytes));
  }
  if (IsMcBits(scheme) && !associated_data.empty()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a %s message has no room for associated data; give none, or use another scheme",
        scheme.name()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Bytes> SealMessage(const Scheme& scheme, std::string_view key_id,
                                  const Encapsulation& encapsulation, ByteView plaintext,
                                  ByteView associated_data) {
  RETURN_IF_ERROR(CheckPlaintext(scheme, plaintext.size(), associated_data));
  if (IsMcBits(scheme)) return SealMcBits(encapsulation, plaintext);
  if (key_id.empty() || key_id.size() > UINT8_MAX) {
    return absl::InvalidArgumentError("a message needs its key's id, of 1 to 255 bytes");
  }
  return SealStandard(key_id, encapsulation, plaintext, associated_data);
}

absl::StatusOr<std::string_view> MessageKeyId(ByteView message) {
  if (message.size() < kPrefixBytes || message[0] != kFormatVersion || message[1] == 0 ||
      message.size() - kPrefixBytes < message[1]) {
    return absl::InvalidArgumentError(
        "the message does not start with a version 1 header; give the raw bytes that Encrypt "
        "returned, not hex or base64 (a McBits message has no header, and needs its key's full "
        "id)");
  }
  return AsText(message.subspan(kPrefixBytes, message[1]));
}

absl::StatusOr<ParsedMessage> ParseMessage(const Scheme& scheme, std::string_view key_id,
                                           ByteView message, ByteView associated_data) {
  if (!IsMcBits(scheme)) RETURN_IF_ERROR(CheckHeader(key_id, message));
  const size_t kem_start = IsMcBits(scheme) ? kTagBytes : kPrefixBytes + key_id.size();
  const size_t body_start = kem_start + scheme.info().ciphertext_bytes;
  const size_t overhead = IsMcBits(scheme) ? body_start : body_start + kTagBytes;
  if (message.size() < overhead) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the message is %d bytes, but one for this %s key has at least %d; give "
                        "all of it",
                        message.size(), scheme.name(), overhead));
  }
  const ParsedMessage parsed{
      .format = scheme.info().message_format,
      .header = message.first(IsMcBits(scheme) ? 0 : body_start),
      .kem_ciphertext = message.subspan(kem_start, scheme.info().ciphertext_bytes),
      .body = message.subspan(body_start, message.size() - overhead),
      .tag = IsMcBits(scheme) ? message.first(kTagBytes) : message.last(kTagBytes),
      .associated_data = associated_data};
  RETURN_IF_ERROR(CheckPlaintext(scheme, parsed.body.size(), associated_data));
  RETURN_IF_ERROR(scheme.CheckCiphertext(parsed.kem_ciphertext));
  return parsed;
}

absl::Status OpenMessage(const ParsedMessage& message, ByteView secret, MutableByteView plaintext) {
  const bool authentic =
      message.format == MessageFormat::kMcBits
          ? SalsaOpen(secret, message.body, message.tag, plaintext)
          : ChaChaOpen(MessageKey(secret), Join(message.header, message.associated_data),
                       message.body, message.tag, plaintext);
  if (authentic) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the message does not authenticate: it was changed, or made with another key or other "
      "associated data");
}

}  // namespace pqbatch
