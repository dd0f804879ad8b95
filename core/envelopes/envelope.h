// Envelopes: the ways in which an encapsulation and a plaintext make an encrypted message.
// docs/formats.md gives their bytes.
//
// Decrypting takes three steps, so that many messages can share the second: Parse, decapsulation of
// `kem_ciphertext`, and Open. Every error is INVALID_ARGUMENT.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/base/aead.h"
#include "core/base/bytes.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

inline constexpr size_t kMaxPlaintextBytes = 1 << 20;

// The key that a message is for.
struct Addressee {
  const Scheme& scheme;
  std::string_view key_id;  // A full id.
};

// Views of a message and its associated data, which must outlive it. All of it is public.
struct ParsedMessage {
  ByteView header;          // Empty for McBits.
  ByteView kem_ciphertext;  // Has passed CheckCiphertext.
  ByteView body;            // As long as the plaintext.
  ByteView tag;
  ByteView associated_data;
};

// Stateless and thread-safe.
class Envelope {
 public:
  virtual ~Envelope() = default;

  // The size of the message, or why there can be none, before the encapsulation is paid for.
  absl::StatusOr<size_t> SealedBytes(const Addressee& to, size_t plaintext_bytes,
                                     ByteView associated_data) const;

  // Fills `message`, which has the size that SealedBytes gave. Takes the secret out of `fresh`,
  // which was made for this key, so that it cannot seal another message.
  void Seal(const Addressee& to, Encapsulation&& fresh, ByteView plaintext,
            ByteView associated_data, MutableByteView message) const;

  // Checks all that is public: the lengths, the padding bits, and that a header names this key.
  absl::StatusOr<ParsedMessage> Parse(const Addressee& to, ByteView message,
                                      ByteView associated_data) const;

  // Checks the tag, and only then writes `plaintext`, which has the size of `message.body`. Failure
  // has one fixed text, and does not show whether the ciphertext decoded.
  //   secret  secret: what `message.kem_ciphertext` decapsulated to
  absl::Status Open(const ParsedMessage& message, ByteView secret, MutableByteView plaintext) const;

 private:
  // How much longer a message is than its plaintext.
  virtual size_t Overhead(const Addressee& to) const = 0;

  // Refuses what the format has no room for.
  virtual absl::Status CheckFits(const Addressee& to, ByteView associated_data) const = 0;

  // Looks at a message of any size. By default, there is no header.
  virtual absl::Status CheckHeader(const Addressee& to, ByteView message) const;

  // Requires at least Overhead bytes.
  virtual ParsedMessage Split(const Addressee& to, ByteView message,
                              ByteView associated_data) const = 0;

  virtual void DoSeal(const Addressee& to, ByteView kem_ciphertext, OneTimeKey secret,
                      ByteView plaintext, ByteView associated_data,
                      MutableByteView message) const = 0;

  // Whether the message is authentic.
  virtual bool DoOpen(const ParsedMessage& message, ByteView secret,
                      MutableByteView plaintext) const = 0;
};

// The requested envelope if the scheme's row allows it, or without a request the row's first. It
// lives as long as the process.
absl::StatusOr<const Envelope*> ChooseEnvelope(const Scheme& scheme,
                                               std::optional<EnvelopeKind> requested = {});

// The full id that a standard message names, for decrypting under a bare name. It is the sender's
// text: check that it is a version of that name. A McBits message names none, but may seem to.
absl::StatusOr<std::string_view> MessageKeyId(ByteView message);

}  // namespace pqbatch
