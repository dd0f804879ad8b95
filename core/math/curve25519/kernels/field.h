// Arithmetic modulo p = 2^255 - 19, on one element in each 64-bit lane. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"

// Each has Add, Subtract, Multiply, Square and MultiplyAdd, and says what a tight element is.
#if defined(__AVX512IFMA__)
#include "core/math/curve25519/kernels/products_51.h"
#else
#include "core/math/curve25519/kernels/products_26.h"
#endif

namespace pqbatch::curve25519::PQBATCH_TARGET {

// f^(2^count) * g.
inline Element SquaresTimes(Element f, int count, const Element& g) {
  for (int i = 0; i < count; ++i) Square(f, f);
  Multiply(f, g, f);
  return f;
}

// f^(p - 2). In binary, that exponent is 250 ones and then 01011; onesN is f^(2^N - 1).
inline Element Inverse(const Element& f) {
  const Element ones2 = SquaresTimes(f, 1, f);
  const Element ones4 = SquaresTimes(ones2, 2, ones2);
  const Element ones5 = SquaresTimes(ones4, 1, f);
  const Element ones10 = SquaresTimes(ones5, 5, ones5);
  const Element ones25 = SquaresTimes(SquaresTimes(ones10, 10, ones10), 5, ones5);
  const Element ones50 = SquaresTimes(ones25, 25, ones25);
  const Element ones125 = SquaresTimes(SquaresTimes(ones50, 50, ones50), 25, ones25);
  const Element ones250 = SquaresTimes(ones125, 125, ones125);
  return SquaresTimes(SquaresTimes(ones250, 2, f), 3, ones2);
}

// Takes a tight element, which is under 2p, to 0 .. p - 1 with every limb in its width.
inline void ReduceFully(Element& f) {
  Words at_least_p = Splat(19);  // In the end, bit 255 of f + 19.
  for (int i = 0; i < kLimbs; ++i) at_least_p = (f[i] + at_least_p) >> Width(i);
  f[0] += Times19(at_least_p);
  for (int i = 0; i < kLimbs - 1; ++i) Carry(f, i);
  f[kLimbs - 1] &= LimbMask(kLimbs - 1);
}

// From 32 bytes, whose top bit is ignored.
PQBATCH_INLINE void LoadLane(const uint8_t* bytes, size_t lane, Element& f) {
  for (int i = 0; i < kLimbs; ++i) {
    const int start = Offset(i) / 8 < 24 ? Offset(i) / 8 : 24;
    f[i][lane] = Load<uint64_t>(bytes + start) >> (Offset(i) - 8 * start) & LimbMask(i);
  }
}

// To 32 bytes, from a fully reduced element.
PQBATCH_INLINE void StoreLane(const Element& f, size_t lane, uint8_t* bytes) {
  uint64_t pending = 0;
  int written = 0;
  for (int i = 0; i < kLimbs; ++i) {
    pending |= f[i][lane] << (Offset(i) - 8 * written);
    for (; 8 * (written + 1) <= Offset(i + 1); pending >>= 8) bytes[written++] = pending;
  }
  bytes[written] = pending;
}

}  // namespace pqbatch::curve25519::PQBATCH_TARGET
