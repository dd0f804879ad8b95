// Berlekamp-Massey on one sequence, with one coefficient per lane. It is the algorithm of
// batch_locator.h, but multiplies C by b where that divides by it, as no other lane would share
// the cost of an inversion.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/goppa/kernels/field.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// A syndrome is followed by this many bytes, which may be read and do not affect the result.
inline constexpr size_t kSyndromeOverread = 64;

// The 256 bits from bit `first` on.
PQBATCH_INLINE Words4 BitsFrom(const uint8_t* bytes, size_t first) {
  return (Load<Words4>(bytes + first / 8) >> first % 8) |
         (Load<Words4>(bytes + first / 8 + 1) << (8 - first % 8));
}

// Moves each lane up by one.
PQBATCH_INLINE Words4 ShiftLanes(Words4 v) {
  return (v << 1) | __builtin_shufflevector(v >> 63, Words4{}, 4, 0, 1, 2);
}

// Sets lane i of `connection` to coefficient i of a multiple of C, from a syndrome laid out as in
// kernels.h. Returns a mask that says whether L = t.
template <int M>
uint64_t FindSingleConnection(const uint8_t* syndrome, size_t t, Element<M, Words4>& connection) {
  using E = Element<M, Words4>;
  E polynomials[2] = {E::OneIn(Words4{1}), E::OneIn(Words4{2})};  // C and D.
  E factors[2] = {E::OneIn(~Words4{}), {}};                       // b and d, in every lane.
  uint64_t slack = 0;                                             // N - 2L.

  for (size_t step = 0; step < 2 * t; ++step) {
    // Lane i gets S_(N-i). The lanes past N get other bits, but C is zero there.
    E terms;
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) terms[b] = BitsFrom(syndrome, 2 * t * (b + 1) - 1 - step);
    Multiply(terms, polynomials[0], terms);
    uint64_t nonzero = 0;
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) {
      const simd::Words2 half = __builtin_shufflevector(terms[b], terms[b], 0, 1) ^
                                __builtin_shufflevector(terms[b], terms[b], 2, 3);
      const uint64_t bit = MaskFromBit(__builtin_parityll(half[0] ^ half[1]));
      factors[1][b] = simd::Broadcast<Words4>(bit);
      nonzero |= bit;
    }
    const uint64_t grows = nonzero & ~MaskFromBit(slack >> 63);
    slack = Select(grows, ~slack, slack + 1);

    DotProduct(factors, polynomials, 2, terms);
    const auto mask = simd::Broadcast<Words4>(grows);
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) {
      polynomials[1][b] = ShiftLanes(simd::Blend(mask, polynomials[0][b], polynomials[1][b]));
      polynomials[0][b] = terms[b];
      factors[0][b] = simd::Blend(mask, factors[1][b], factors[0][b]);
    }
  }
  Copy(polynomials[0], connection);
  return MaskIfZero(slack);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
