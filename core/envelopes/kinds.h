// One envelope for each EnvelopeKind, each in a file of its own.
#pragma once

#include "core/envelopes/envelope.h"

namespace pqbatch {

const Envelope& StandardEnvelope();
const Envelope& McBitsEnvelope();

}  // namespace pqbatch
