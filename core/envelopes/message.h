// Encrypted messages, in the two formats of docs/formats.md.
//
// Decrypting takes three steps, so that many messages can share the second: ParseMessage,
// decapsulation of `kem_ciphertext`, and OpenMessage. Every error is INVALID_ARGUMENT.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <string_view>

#include "core/base/bytes.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

inline constexpr size_t kMaxPlaintextBytes = 1 << 20;

// Views of a message and its associated data, which must outlive it. All of it is public.
struct ParsedMessage {
  MessageFormat format;
  ByteView header;          // Empty for McBits.
  ByteView kem_ciphertext;  // Has passed CheckCiphertext.
  ByteView body;            // As long as the plaintext.
  ByteView tag;
  ByteView associated_data;
};

// What SealMessage would refuse, known before the encapsulation is paid for.
absl::Status CheckPlaintext(const Scheme& scheme, size_t plaintext_bytes, ByteView associated_data);

// `encapsulation` is fresh, made for the key `key_id` (a full id), and used for nothing else.
absl::StatusOr<Bytes> SealMessage(const Scheme& scheme, std::string_view key_id,
                                  const Encapsulation& encapsulation, ByteView plaintext,
                                  ByteView associated_data);

// The full id that a message names, for decrypting under a bare name. It is the sender's text:
// check that it is a version of that name. A McBits message names none, but may seem to.
absl::StatusOr<std::string_view> MessageKeyId(ByteView message);

// Checks all that is public: the lengths, the padding bits, and that the header names `key_id`.
absl::StatusOr<ParsedMessage> ParseMessage(const Scheme& scheme, std::string_view key_id,
                                           ByteView message, ByteView associated_data);

// Checks the tag, and only then writes `plaintext`, which has the size of `message.body`. Failure
// has one fixed text, and does not show whether the ciphertext decoded.
//   secret  secret: what `message.kem_ciphertext` decapsulated to
absl::Status OpenMessage(const ParsedMessage& message, ByteView secret, MutableByteView plaintext);

}  // namespace pqbatch
