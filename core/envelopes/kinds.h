// One envelope for each EnvelopeKind, each in a file of its own.
#pragma once

#include "core/envelopes/envelope.h"

namespace pqbatch {

const Envelope& StandardEnvelope();
const Envelope& McBitsEnvelope();
const Envelope& HpkeEnvelope();

// The result of opening. `bindings` names what else than the key must be as the sender had it.
absl::Status Verdict(bool authentic, const char* bindings = "associated data");

}  // namespace pqbatch
