// A fixed Toeplitz matrix of words times a vector of words, in each word of a vector by itself.
//
// A matrix of size m is given by its 2m - 1 diagonals: entry (i, j) is diagonals[i - j + m - 1].
// Karatsuba's method, transposed, makes three products of half the size:
//
//   | T1 T0 | | b0 |   | T1 (b0 + b1) + (T0 + T1) b1 |
//   | T2 T1 | | b1 | = | T1 (b0 + b1) + (T1 + T2) b0 |
//
// The matrix's sums are taken once, down to single words: its leaves. A product reads them in
// order.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "core/math/gf2x/kernels/carryless.h"
#include "core/math/gf2x/kernels/karatsuba.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

// Writes ProductCount(kSize) leaves.
template <size_t kSize>
inline void WriteLeaves(const Words* __restrict diagonals, Words* __restrict leaves) {
  if constexpr (kSize == 1) {
    leaves[0] = diagonals[0];
  } else {
    constexpr size_t kHalf = kSize / 2;
    const Words* middle = diagonals + kHalf;
    WriteLeaves<kHalf>(middle, leaves);
    for (const Words* side : {diagonals, middle + kHalf}) {
      Words sum[kSize - 1];
      for (size_t i = 0; i < kSize - 1; ++i) sum[i] = middle[i] ^ side[i];
      leaves += ProductCount(kHalf);
      WriteLeaves<kHalf>(sum, leaves);
    }
  }
}

// The 128-bit results for a Block's even words, and for its odd ones.
struct WideRow {
  Block even, odd;
};

// `leaves` points to one Block of the first leaf.
template <size_t kSize>
PQBATCH_INLINE void MultiplyBlocks(const uint64_t* leaves, const Block* b, WideRow* rows) {
  if constexpr (kSize == 1) {
    const auto leaf = *reinterpret_cast<const Block*>(leaves);
    rows[0] = {WordProduct<0, 0>(b[0], leaf), WordProduct<1, 1>(b[0], leaf)};
  } else {
    constexpr size_t kHalf = kSize / 2;
    constexpr size_t kThird = ProductCount(kHalf) * kVectorWords;
    Block sums[kHalf];
    WideRow shared[kHalf];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) sums[i] = b[i] ^ b[kHalf + i];
    MultiplyBlocks<kHalf>(leaves, sums, shared);
    PQBATCH_UNROLL
    for (size_t side = 0; side < 2; ++side) {
      WideRow* half = rows + side * kHalf;
      MultiplyBlocks<kHalf>(leaves + (1 + side) * kThird, b + (1 - side) * kHalf, half);
      PQBATCH_UNROLL
      for (size_t i = 0; i < kHalf; ++i) {
        half[i] = {half[i].even ^ shared[i].even, half[i].odd ^ shared[i].odd};
      }
    }
  }
}

inline constexpr size_t kSizeInRegisters = 8;

// Row i has 128 bits, and is added at word i of `out`, which so gets kSize + 1 words.
template <size_t kSize>
[[gnu::noinline]] void MultiplyToeplitz(const Words* __restrict leaves, const Words* __restrict b,
                                        Words* __restrict out) {
  if constexpr (kSize == kSizeInRegisters) {
    constexpr size_t kBlocks = kVectorWords / kBlockWords;
    _Pragma("GCC unroll 1") for (size_t part = 0; part < kBlocks; ++part) {
      Block blocks[kSize];
      WideRow rows[kSize];
      PQBATCH_UNROLL
      for (size_t i = 0; i < kSize; ++i) blocks[i] = reinterpret_cast<const Block*>(b + i)[part];
      MultiplyBlocks<kSize>(reinterpret_cast<const uint64_t*>(leaves) + part * kBlockWords, blocks,
                            rows);
      Block carry{};
      PQBATCH_UNROLL
      for (size_t i = 0; i < kSize; ++i) {
        reinterpret_cast<Block*>(out + i)[part] =
            carry ^ PickWords<0, 0>(rows[i].even, rows[i].odd);
        carry = PickWords<1, 1>(rows[i].even, rows[i].odd);
      }
      reinterpret_cast<Block*>(out + kSize)[part] = carry;
    }
  } else {
    constexpr size_t kHalf = kSize / 2;
    constexpr size_t kThird = ProductCount(kHalf);
    Words sums[kHalf], shared[kHalf + 1], top[kHalf + 1];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) sums[i] = b[i] ^ b[kHalf + i];
    MultiplyToeplitz<kHalf>(leaves, sums, shared);
    MultiplyToeplitz<kHalf>(leaves + kThird, b + kHalf, top);
    MultiplyToeplitz<kHalf>(leaves + 2 * kThird, b, out + kHalf);
    out[kHalf] ^= top[kHalf] ^ shared[kHalf];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) {
      out[i] = top[i] ^ shared[i];
      out[kHalf + i] ^= shared[i];
    }
    out[kSize] ^= shared[kHalf];
  }
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
