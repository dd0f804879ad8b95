// tag | KEM ciphertext | body
// The shared secret is the key, as in the McBits paper. Nothing names the recipient.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

#include "core/envelopes/kinds.h"

namespace pqbatch {
namespace {

class McBits final : public Envelope {
  size_t Overhead(const Addressee& to) const override {
    return kTagBytes + to.scheme.info().ciphertext_bytes;
  }

  absl::Status CheckFits(const Addressee& to, ByteView associated_data) const override {
    if (associated_data.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrFormat(
        "a %s message has no room for associated data; give none, or use another scheme",
        to.scheme.name()));
  }

  ParsedMessage Split(const Addressee& to, ByteView message,
                      ByteView associated_data) const override {
    return {.header = {},
            .kem_ciphertext = message.subspan(kTagBytes, to.scheme.info().ciphertext_bytes),
            .body = message.subspan(Overhead(to)),
            .tag = message.first(kTagBytes),
            .associated_data = associated_data};
  }

  void DoSeal(const Addressee& /*to*/, ByteView kem_ciphertext, OneTimeKey secret,
              ByteView plaintext, ByteView /*associated_data*/,
              MutableByteView message) const override {
    std::ranges::copy(kem_ciphertext, message.begin() + kTagBytes);
    SalsaSeal(std::move(secret), plaintext, message.last(plaintext.size()),
              message.first(kTagBytes));
  }

  bool DoOpen(const ParsedMessage& message, ByteView secret,
              MutableByteView plaintext) const override {
    return SalsaOpen(secret, message.body, message.tag, plaintext);
  }
};

}  // namespace

const Envelope& McBitsEnvelope() {
  static const auto* const kEnvelope = new McBits;
  return *kEnvelope;
}

}  // namespace pqbatch
