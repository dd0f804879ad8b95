#include "core/envelopes/envelope.h"

#include <absl/strings/str_format.h>

#include <utility>

#include "core/base/status.h"

namespace pqbatch {

absl::StatusOr<size_t> Envelope::SealedBytes(const Addressee& to, size_t plaintext_bytes,
                                             ByteView associated_data) const {
  if (plaintext_bytes > kMaxPlaintextBytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the plaintext is %d bytes, but the limit is %d; for more, encapsulate a secret and "
        "encrypt under it yourself",
        plaintext_bytes, kMaxPlaintextBytes));
  }
  RETURN_IF_ERROR(CheckFits(to, associated_data));
  return Overhead(to) + plaintext_bytes;
}

void Envelope::Seal(const Addressee& to, Encapsulation&& fresh, ByteView plaintext,
                    ByteView associated_data, MutableByteView message) const {
  DoSeal(to, fresh.ciphertext, OneTimeKey(std::move(fresh.secret)), plaintext, associated_data,
         message);
}

absl::StatusOr<ParsedMessage> Envelope::Parse(const Addressee& to, ByteView message,
                                              ByteView associated_data) const {
  RETURN_IF_ERROR(CheckHeader(to, message));
  if (message.size() < Overhead(to)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the message is %d bytes, but one for this %s key has at least %d; give "
                        "all of it",
                        message.size(), to.scheme.name(), Overhead(to)));
  }
  const ParsedMessage parsed = Split(to, message, associated_data);
  RETURN_IF_ERROR(SealedBytes(to, parsed.body.size(), associated_data).status());
  RETURN_IF_ERROR(to.scheme.CheckCiphertext(parsed.kem_ciphertext));
  return parsed;
}

absl::Status Envelope::Open(const ParsedMessage& message, ByteView secret,
                            MutableByteView plaintext) const {
  if (DoOpen(message, secret, plaintext)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the message does not authenticate: it was changed, or made with another key or other "
      "associated data");
}

absl::Status Envelope::CheckHeader(const Addressee& /*to*/, ByteView /*message*/) const {
  return absl::OkStatus();
}

}  // namespace pqbatch
