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

// The same for `count` scalars, at the cost of Multiply.
void PublicPoints(Isa isa, Rows scalars, MutableRows points, size_t count);

// Whether every scalar takes this public point to zero.
bool HasLowOrder(ByteView point);

// Sets products[i] to scalars[i] times points[i], which is all zeros if that HasLowOrder.
//   scalars, products  secret
//   points             public
// Cost: depends on the number of points alone, and is least per point at multiples of eight. Wipes
// the stack that it used.
void Multiply(Isa isa, Rows scalars, std::span<const ByteView> points, MutableRows products);

// The same, with one scalar for all.
inline void Multiply(Isa isa, ByteView scalar, std::span<const ByteView> points,
                     MutableRows products) {
  Multiply(isa, Rows{scalar.data(), 0, kBytes}, points, products);
}

}  // namespace pqbatch::curve25519
