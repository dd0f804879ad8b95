// The path for one received word, bitsliced over its coefficients and over the field's points.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/secret.h"
#include "core/base/stage_timer.h"
#include "core/goppa/kernels/kernels.h"
#include "core/goppa/kernels/single_locator.h"
#include "core/goppa/kernels/single_roots.h"
#include "core/goppa/kernels/strip.h"

namespace pqbatch::goppa::PQBATCH_TARGET {
namespace {

struct Syndrome {
  Strip strips[SyndromeStrips({kMaxFieldBits, 0, kMaxErrorWeight}) +
               kSyndromeOverread / sizeof(Strip)] = {};

  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(strips); }
};

// The word is public, so only the columns of its ones are read.
void ComputeSyndrome(const DecodingTables& tables, ByteView word, Syndrome& syndrome) {
  uint16_t ones[kMaxWordBits];
  size_t count = 0;
  for (size_t block = 0; block < tables.column_count() / 64; ++block) {
    for (uint64_t bits = WordBits(word, tables.word_bits, block); bits != 0; bits &= bits - 1) {
      ones[count++] = 64 * block + __builtin_ctzll(bits);
    }
  }
  for (size_t strip = 0; strip < SyndromeStrips(tables.params); ++strip) {
    const Strip* const columns = tables.columns + strip * tables.column_count();
    StripSum sum;
    for (size_t i = 0; i < count; ++i) sum.Add(columns[ones[i]]);
    sum.StoreTo(syndrome.strips[strip]);
  }
}

// The Benes network on a string of 2^m bits.
void PermuteBits(const DecodingTables& tables, Words4* bits) {
  const size_t vectors = tables.params.field_size() / 256;
  const uint64_t* swaps = tables.swap_bits;
  for (size_t layer = 0; layer < tables.params.benes_layers(); ++layer) {
    const size_t gap = tables.params.benes_gap(layer);
    for (size_t v = 0; v < vectors; ++v, swaps += 4) {
      const Words4 x = bits[v];
      const auto mask = Load<Words4>(swaps);
      if (gap < 64) {
        const Words4 change = (x ^ (x >> gap)) & mask;
        bits[v] = x ^ change ^ (change << gap);
      } else if (gap == 64) {
        bits[v] = simd::Blend(__builtin_shufflevector(mask, mask, 0, 0, 2, 2),
                              __builtin_shufflevector(x, x, 1, 0, 3, 2), x);
      } else if (gap == 128) {
        bits[v] = simd::Blend(__builtin_shufflevector(mask, mask, 0, 1, 0, 1),
                              __builtin_shufflevector(x, x, 2, 3, 0, 1), x);
      } else if ((v & gap / 256) == 0) {
        const Words4 change = (x ^ bits[v + gap / 256]) & mask;
        bits[v] ^= change;
        bits[v + gap / 256] ^= change;
      }
    }
  }
}

template <int M>
void Decode(const DecodingTables& tables, ByteView word, uint8_t* roots, uint64_t* full_length) {
  Syndrome syndrome;
  ComputeSyndrome(tables, word, syndrome);
  EndStage("syndrome");
  Element<M, Words4> connection;
  *full_length = FindSingleConnection(syndrome.bytes(), tables.params.error_weight, connection);
  EndStage("locator");
  Words4 bits[(1 << M) / 256];
  FindSingleRoots(connection, tables.params.error_weight, bits);
  EndStage("roots");
  PermuteBits(tables, bits);
  std::memcpy(roots, bits, tables.params.error_bytes());
  EndStage("permute");
}

template <int M>
uint64_t ShortestRecurrence(size_t t, const Gf* sequence, Gf* polynomial) {
  Syndrome syndrome;
  for (size_t b = 0; b < M; ++b) {
    for (size_t j = 0; j < 2 * t; ++j) {
      const size_t bit = 2 * t * (b + 1) - 1 - j;
      syndrome.bytes()[bit / 8] |= ((sequence[j] >> b) & 1) << bit % 8;
    }
  }
  Element<M, Words4> connection;
  const uint64_t full_length = FindSingleConnection(syndrome.bytes(), t, connection);
  for (size_t i = 0; i <= t; ++i) polynomial[i] = Lane(connection, t - i);
  return full_length;
}

template <int M>
void IterateMatrix(size_t t, const Gf* matrix, Gf* sequence) {
  using E = Element<M, Words4>;
  const Scratch<E> rows(t);
  for (size_t i = 0; i < t; ++i) Slice(matrix + i * t, t, rows[i]);
  E vector = E::OneIn(Words4{1});
  for (size_t i = 0; i < 2 * t; ++i) {
    sequence[i] = Lane(vector, 0);
    CombineRows(vector, 0, 1, rows.data(), t, vector);
  }
}

}  // namespace

const SingleKernels kSingleKernels = {
    .decode =
        [](const DecodingTables& tables, ByteView word, uint8_t* roots, uint64_t* full_length) {
          (tables.params.field_bits == 12 ? Decode<12> : Decode<13>)(tables, word, roots,
                                                                     full_length);
        },
    .shortest_recurrence =
        [](const Params& params, const Gf* sequence, Gf* polynomial) {
          return (params.field_bits == 12
                      ? ShortestRecurrence<12>
                      : ShortestRecurrence<13>)(params.error_weight, sequence, polynomial);
        },
    .iterate_matrix =
        [](const Params& params, const Gf* matrix, Gf* sequence) {
          (params.field_bits == 12 ? IterateMatrix<12> : IterateMatrix<13>)(params.error_weight,
                                                                            matrix, sequence);
        },
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
