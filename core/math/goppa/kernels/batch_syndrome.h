// The syndromes of words under one key. They are a fixed linear map of the received words, which
// are public, so each nibble of a word may index a table of sums of secret columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/secret.h"
#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/kernels/public_index.h"
#include "core/math/goppa/kernels/strip.h"
#include "core/math/goppa/kernels/word_bits.h"
#include "core/simd/kernels/transpose.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Sixteen sums for each nibble of a block of 64 columns.
PQBATCH_INLINE void Tabulate(const Strip* columns, Strip* sums) {
  for (size_t nibble = 0; nibble < 16; ++nibble) {
    StripSum sum;
    sum.StoreTo(sums[16 * nibble]);
    PQBATCH_UNROLL
    for (unsigned i = 1; i < 16; ++i) {  // In Gray-code order.
      sum.Add(columns[4 * nibble + __builtin_ctz(i)]);
      sum.StoreTo(sums[16 * nibble + (i ^ (i >> 1))]);
    }
  }
}

[[gnu::noinline]] inline void AddBlock(const Strip* sums, const uint64_t* bits, size_t count,
                                       Strip* strips) {
  for (size_t lane = 0; lane < count; ++lane) {
    const uint64_t nibbles = bits[lane];
    StripSum sum(strips[lane]);
    PQBATCH_UNROLL
    for (int i = 0; i < 16; ++i) sum.Add((&PickByBits(sums, nibbles, 4 * i, 4))[16 * i]);
    sum.StoreTo(strips[lane]);
  }
}

// Works on one strip and 64 columns at a time, to stay in the first-level cache.
inline void AddSyndromes(const DecodingTables& tables, const Strip* columns, const ByteView* words,
                         size_t count, Strip* syndromes) {
  const size_t blocks = tables.column_count() / 64;
  const Scratch<uint64_t> bits(blocks * count);
  for (size_t lane = 0; lane < count; ++lane) {
    for (size_t block = 0; block < blocks; ++block) {
      bits[block * count + lane] = WordBits(words[lane], tables.word_bits, block);
    }
  }
  const Scratch<Strip> sums(size_t{16} * 16);
  for (size_t strip = 0; strip < SyndromeStrips(tables.params); ++strip) {
    for (size_t block = 0; block < blocks; ++block) {
      Tabulate(columns + strip * tables.column_count() + 64 * block, sums.data());
      AddBlock(sums.data(), &bits[block * count], count, syndromes + strip * kMaxLanes);
    }
  }
}

// Sets reversed[j] to S_(length-1-j), in every lane.
template <int M, typename V>
void SliceSyndromes(const Strip* syndromes, size_t length, Element<M, V>* reversed) {
  size_t index = length;
  for (size_t bit = 0, plane = 0; plane < M; bit += 64) {
    const Strip* const strips = syndromes + bit / kStripBits * kMaxLanes;
    V planes[64];
    simd::RowsToPlanes({reinterpret_cast<const uint8_t*>(strips), sizeof(Strip), sizeof(Strip)},
                       bit % kStripBits / 8, planes);
    for (size_t i = 0; i < 64 && plane < M; ++i) {
      reversed[--index][plane] = planes[i];
      if (index > 0) continue;
      index = length;
      ++plane;
    }
  }
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
