// Karatsuba's method as two linear maps, for operands that are cut into a few pieces. Unrolled, so
// that the pieces stay in registers.
#pragma once

#include <cstddef>

#include "core/simd/kernels/lanes.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

// How many products of pieces make one product. An even number of pieces is halved; an odd number
// takes each piece and each sum of two.
constexpr size_t ProductCount(size_t pieces) {
  return pieces % 2 == 0 ? 3 * ProductCount(pieces / 2) : pieces * (pieces + 1) / 2;
}

// From an operand's pieces to its ProductCount(kPieces) factors.
template <size_t kPieces, typename V>
PQBATCH_INLINE void Evaluate(const V* pieces, V* factors) {
  if constexpr (kPieces % 2 == 0) {
    constexpr size_t kHalf = kPieces / 2;
    constexpr size_t kThird = ProductCount(kHalf);
    V sums[kHalf];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) sums[i] = pieces[i] ^ pieces[kHalf + i];
    Evaluate<kHalf>(pieces, factors);
    Evaluate<kHalf>(pieces + kHalf, factors + kThird);
    Evaluate<kHalf>(sums, factors + 2 * kThird);
  } else {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kPieces; ++i) {
      factors[ProductCount(kPieces) - 1 - i] = pieces[i];
      PQBATCH_UNROLL
      for (size_t j = 0; j < i; ++j) factors[i * (i - 1) / 2 + j] = pieces[i] ^ pieces[j];
    }
  }
}

// From the products of two operands' factors to the 2 * kPieces - 1 terms of their product.
template <size_t kPieces, typename V>
PQBATCH_INLINE void Interpolate(const V* products, V* terms) {
  PQBATCH_UNROLL
  for (size_t i = 0; i < 2 * kPieces - 1; ++i) terms[i] = V{};
  if constexpr (kPieces % 2 == 0) {
    constexpr size_t kHalf = kPieces / 2;
    constexpr size_t kThird = ProductCount(kHalf);
    V low[kPieces - 1];
    V high[kPieces - 1];
    V middle[kPieces - 1];
    Interpolate<kHalf>(products, low);
    Interpolate<kHalf>(products + kThird, high);
    Interpolate<kHalf>(products + 2 * kThird, middle);
    PQBATCH_UNROLL
    for (size_t i = 0; i < kPieces - 1; ++i) {
      terms[i] ^= low[i];
      terms[kHalf + i] ^= simd::Xor3(low[i], high[i], middle[i]);
      terms[kPieces + i] ^= high[i];
    }
  } else {
    constexpr size_t kLast = ProductCount(kPieces) - 1;
    PQBATCH_UNROLL
    for (size_t i = 0; i < kPieces; ++i) {
      terms[2 * i] ^= products[kLast - i];
      PQBATCH_UNROLL
      for (size_t j = 0; j < i; ++j) {
        terms[i + j] ^=
            simd::Xor3(products[i * (i - 1) / 2 + j], products[kLast - i], products[kLast - j]);
      }
    }
  }
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
