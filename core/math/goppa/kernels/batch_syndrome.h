// The syndromes of a batch. They are a fixed linear map of the received words, which are public,
// so each nibble of a word may index a table of sums of secret columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/kernels/public_index.h"
#include "core/math/goppa/kernels/strip.h"
#include "core/math/goppa/kernels/word_bits.h"
#include "core/simd/kernels/transpose.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Works on one strip and 64 columns at a time, to stay in the first-level cache.
template <int M, typename V>
class BatchSyndrome {
 public:
  // Sets reversed[j] to S_(2t-1-j), with words[i] in lane i and zero in the spare lanes.
  void Compute(const DecodingTables& tables, const ByteView* words, size_t count,
               Element<M, V>* reversed) {
    const size_t blocks = tables.column_count() / 64;
    for (size_t lane = 0; lane < count; ++lane) {
      for (size_t block = 0; block < blocks; ++block) {
        bits_[block][lane] = WordBits(words[lane], tables.word_bits, block);
      }
    }
    for (size_t strip = 0; strip < SyndromeStrips(tables.params); ++strip) {
      for (Strip& sum : sums_) StripSum().StoreTo(sum);
      for (size_t block = 0; block < blocks; ++block) {
        Tabulate(tables.columns + strip * tables.column_count() + 64 * block);
        AddBlock(bits_[block], count);
      }
      Scatter(strip, 2 * tables.params.error_weight, reversed);
    }
  }

 private:
  static constexpr size_t kLanes = simd::kLaneCount<V>;

  void Tabulate(const Strip* columns) {
    for (size_t nibble = 0; nibble < 16; ++nibble) {
      StripSum sum;
      sum.StoreTo(tables_[16 * nibble]);
      PQBATCH_UNROLL
      for (unsigned i = 1; i < 16; ++i) {  // In Gray-code order.
        sum.Add(columns[4 * nibble + __builtin_ctz(i)]);
        sum.StoreTo(tables_[16 * nibble + (i ^ (i >> 1))]);
      }
    }
  }

  [[gnu::noinline]] void AddBlock(const uint64_t* bits, size_t count) {
    for (size_t lane = 0; lane < count; ++lane) {
      const uint64_t nibbles = bits[lane];
      StripSum sum(sums_[lane]);
      PQBATCH_UNROLL
      for (int i = 0; i < 16; ++i) sum.Add((&PickByBits(tables_, nibbles, 4 * i, 4))[16 * i]);
      sum.StoreTo(sums_[lane]);
    }
  }

  void Scatter(size_t strip, size_t length, Element<M, V>* reversed) {
    const Rows rows{reinterpret_cast<const uint8_t*>(sums_), sizeof(Strip), sizeof(Strip)};
    size_t plane = strip * kStripBits / length;
    size_t index = strip * kStripBits % length;
    for (size_t offset = 0; offset < sizeof(Strip) && plane < M; offset += 8) {
      V planes[64];
      simd::RowsToPlanes(rows, offset, planes);
      for (size_t i = 0; i < 64 && plane < M; ++i) {
        reversed[index][plane] = planes[i];
        if (++index == length) {
          index = 0;
          ++plane;
        }
      }
    }
  }

  Strip tables_[16 * 16];  // 16 sums for each nibble.
  Strip sums_[kLanes];
  uint64_t bits_[kMaxWordBits / 64][kLanes];
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
