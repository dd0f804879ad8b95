// Sums and products on five limbs of 51 bits, for IFMA.
//
// The multiplier reads only 52 bits, so every result is carried until it is tight: each limb is
// under 2^51 + 2^18. A result may be one of the arguments.
#pragma once

#include "core/math/curve25519/kernels/limbs.h"

namespace pqbatch::curve25519::PQBATCH_TARGET {

inline constexpr size_t kFewestPoints = 2;

// The sums of products that weigh 2^(51 i), as their low 52 bits and as the rest.
struct Columns {
  Words low[2 * kLimbs] = {};
  Words high[2 * kLimbs] = {};

  PQBATCH_INLINE void Add(int i, Words a, Words b) {
    low[i] = Words(_mm512_madd52lo_epu64(__m512i(low[i]), __m512i(a), __m512i(b)));
    high[i] = Words(_mm512_madd52hi_epu64(__m512i(high[i]), __m512i(a), __m512i(b)));
  }

  // A high part weighs twice the next column.
  PQBATCH_INLINE Words Sum(int i) const { return i == 0 ? low[0] : low[i] + (high[i - 1] << 1); }

  // Each sum is under 2^55, and those past the last limb wrap with a 19.
  PQBATCH_INLINE void Reduce(Element& out) const {
    Element wrapped;
    PQBATCH_UNROLL
    for (int i = 0; i < kLimbs; ++i) wrapped[i] = Sum(i) + Times19(Sum(i + kLimbs));
    CarryAll(wrapped, out);
  }
};

PQBATCH_INLINE void Add(const Element& f, const Element& g, Element& out) {
  Element sum;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) sum[i] = f[i] + g[i];
  CarryAll(sum, out);
}

PQBATCH_INLINE void Subtract(const Element& f, const Element& g, Element& out) {
  Element difference;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) difference[i] = f[i] + TwiceP(i) - g[i];
  CarryAll(difference, out);
}

// Not inlined, so that a step of the ladder fits the CPU's cache of decoded instructions.
[[gnu::noinline]] inline void Multiply(const Element& f, const Element& g, Element& out) {
  Columns columns;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    PQBATCH_UNROLL
    for (int j = 0; j < kLimbs; ++j) columns.Add(i + j, f[i], g[j]);
  }
  columns.Reduce(out);
}

// As Multiply, with each product of two different limbs taken once and doubled.
[[gnu::noinline]] inline void Square(const Element& f, Element& out) {
  Columns columns;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    PQBATCH_UNROLL
    for (int j = i + 1; j < kLimbs; ++j) columns.Add(i + j, f[i], f[j]);
  }
  PQBATCH_UNROLL
  for (int i = 0; i < 2 * kLimbs; ++i) {
    columns.low[i] <<= 1;
    columns.high[i] <<= 1;
    if (i % 2 == 0) columns.Add(i, f[i / 2], f[i / 2]);
  }
  columns.Reduce(out);
}

// f * small + g, for `small` under 2^17.
PQBATCH_INLINE void MultiplyAdd(const Element& f, uint32_t small, const Element& g, Element& out) {
  Columns columns;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    columns.low[i] = g[i];
    columns.Add(i, f[i], Splat(small));
  }
  columns.Reduce(out);
}

}  // namespace pqbatch::curve25519::PQBATCH_TARGET
