// X25519 (RFC 7748) in constant time. Scalars need not be clamped, and any 32 bytes are a point.
#pragma once

#include <cstddef>
#include <span>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"

namespace pqbatch::curve25519 {

inline constexpr size_t kBytes = 32;  // A scalar, a point or a product.

// The secret scalar times the base point: a public key, or a sender's ephemeral value.
Bytes PublicPoint(ByteView scalar);

// Whether every scalar takes this public point to zero.
bool HasLowOrder(ByteView point);

// Sets products[i] to the scalar times points[i], which is all zeros if that HasLowOrder.
//   scalar, products  secret
//   points            public
// Cost: depends on the number of points alone, and is least per point at multiples of eight. Wipes
// the stack that it used.
void Multiply(Isa isa, ByteView scalar, std::span<const ByteView> points, MutableRows products);

}  // namespace pqbatch::curve25519
