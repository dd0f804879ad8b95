// What the Goppa kernels offer, as plain data. decoder.h and the other headers one folder up give
// the contracts. Everything but the parameters, the sizes and the received words is secret.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/goppa/fft_plan.h"
#include "core/math/goppa/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// A syndrome is S_0 .. S_(2t-1), where S_j sums a^j / g(a)^2 over the support elements a at which
// the word has a one. For the batch path it is a bit string, with bit b of S_j at
// 2t * b + (2t - 1 - j), and is cut into strips.
struct alignas(64) Strip {
  uint64_t words[8];
};
inline constexpr size_t kStripBits = 8 * sizeof(Strip);

constexpr size_t SyndromeStrips(const Params& params) {
  return DivideRoundingUp(2 * params.check_bits(), kStripBits);
}

constexpr size_t SyndromeWeightCount(const Params& params) {
  return DivideRoundingUp(2 * params.error_weight, 256) * params.field_size() / 256;
}

struct DecodingTables {
  Params params;
  size_t word_first;  // The position of a received word's first bit.
  size_t word_bits;
  // Strip s of the syndrome of the word's bit i is at s * column_count() + i. The rest are zero.
  const Strip* columns;
  // For the single path: 1 / g(a)^2 at each point a, then, if 2t > 256, a^256 times that.
  const SlicedElements* weights;
  // The Benes network that takes a value per point to a value per position. In layer k, byte
  // k * 2^(m-1) + j is all ones if pair j swaps; so is bit k * 2^m + p, for its lower member p.
  const uint8_t* swap_bytes;
  const uint64_t* swap_bits;

  constexpr size_t column_count() const { return RoundUp(word_bits, 64); }
};

// Both write, for each word, the positions of the error locator's roots as a row of n bits, and a
// mask that says whether the locator has length t.
struct BatchKernels {
  size_t lanes;  // Words per pass.
  void (*decode)(const DecodingTables& tables, const ByteView* words, size_t count,
                 MutableRows roots, uint64_t* full_length);
};
PQBATCH_DECLARE_KERNELS(BatchKernels)

struct SingleKernels {
  void (*decode)(const DecodingTables& tables, ByteView word, uint8_t* roots,
                 uint64_t* full_length);
  // Fills DecodingTables::weights, from the t + 1 coefficients of g.
  void (*syndrome_weights)(const Params& params, const Gf* g, SlicedElements* weights);
  // Berlekamp-Massey on 2t elements. Returns a mask that says whether the shortest recurrence has
  // length t, and if so writes a multiple of its characteristic polynomial: t + 1 coefficients.
  uint64_t (*shortest_recurrence)(const Params& params, const Gf* sequence, Gf* polynomial);
  // Sets sequence[i], for i < 2t, to entry 0 of (1, 0, ..., 0) * matrix^i. The matrix is t x t.
  void (*iterate_matrix)(const Params& params, const Gf* matrix, Gf* sequence);
};
PQBATCH_DECLARE_KERNELS(SingleKernels)

// g has t + 1 coefficients, lowest first.
struct SetupKernels {
  void (*evaluate)(const Params& params, const Gf* g, const Gf* points, size_t count, Gf* values);
  // Fills DecodingTables::columns for a word whose bits have these support elements.
  void (*syndrome_columns)(const Params& params, const Gf* g, const Gf* support, size_t word_bits,
                           Strip* columns);
  // As SystematicForm in systematic.h, but on support elements. `pivots` may be null.
  bool (*systematic_form)(const Params& params, const Gf* g, Gf* support, uint64_t* pivots,
                          uint8_t* matrix);
};
PQBATCH_DECLARE_KERNELS(SetupKernels)

}  // namespace pqbatch::goppa
