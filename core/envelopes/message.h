// A scheme's default envelope, as free functions. New code uses envelope.h.
#pragma once

#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "core/envelopes/kinds.h"

namespace pqbatch {

inline absl::Status CheckPlaintext(const Scheme& scheme, size_t plaintext_bytes,
                                   ByteView associated_data) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(scheme));
  return envelope->SealedBytes({scheme, "any"}, plaintext_bytes, associated_data).status();
}

inline absl::StatusOr<Bytes> SealMessage(const Scheme& scheme, std::string_view key_id,
                                         Encapsulation fresh, ByteView plaintext,
                                         ByteView associated_data) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(scheme));
  ASSIGN_OR_RETURN(const size_t size,
                   envelope->SealedBytes({scheme, key_id}, plaintext.size(), associated_data));
  Bytes message(size);
  envelope->Seal({scheme, key_id}, std::move(fresh), plaintext, associated_data, message);
  return message;
}

inline absl::StatusOr<ParsedMessage> ParseMessage(const Scheme& scheme, std::string_view key_id,
                                                  ByteView message, ByteView associated_data) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(scheme));
  return envelope->Parse({scheme, key_id}, message, associated_data);
}

inline absl::Status OpenMessage(const ParsedMessage& message, ByteView secret,
                                MutableByteView plaintext) {
  return (message.header.empty() ? McBitsEnvelope() : StandardEnvelope())
      .Open(message, secret, plaintext);
}

}  // namespace pqbatch
