// BIKE's encapsulation and decapsulation (specification 5.1), for any QC-MDPC parameter set.
#pragma once

#include <cstddef>
#include <span>

#include "core/base/bytes.h"
#include "core/math/gf2x/ring.h"
#include "core/math/qcmdpc/decoder.h"
#include "core/math/qcmdpc/params.h"
#include "core/schemes/scheme.h"

namespace pqbatch::qcmdpc {

inline constexpr size_t kMessageBytes = 32;
inline constexpr size_t kSecretBytes = 32;

constexpr size_t CiphertextBytes(const Params& params) {
  return params.polynomial_bytes() + kMessageBytes;
}

// All sizes must be right. These leave secrets on the stack, for the caller to wipe.

// Spec: H.
Error ErrorFor(const Params& params, const Ring& ring, ByteView message, Isa isa);

// Spec: c0 = e0 + e1 * h.
Polynomial EncodeError(Ring& ring, ByteView public_key, const Error& error);

// `message` is secret, and must be random.
Encapsulation Encapsulate(const Params& params, ByteView public_key, ByteView message, Isa isa);

// As PreparedKey::Decapsulate. Each ciphertext costs the same, however many there are.
void Decapsulate(const Params& params, ByteView private_key, std::span<const ByteView> ciphertexts,
                 MutableByteView secrets, Isa isa);

}  // namespace pqbatch::qcmdpc
