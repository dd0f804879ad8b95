// The path for one received word, bitsliced over its coefficients and over the field's points. It
// reads little of a key, which may well have left the cache since it was last used.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/secret.h"
#include "core/base/stage_timer.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/kernels/single_fft.h"
#include "core/math/goppa/kernels/single_locator.h"
#include "core/math/goppa/kernels/single_permute.h"
#include "core/math/goppa/kernels/word_bits.h"

namespace pqbatch::goppa::PQBATCH_TARGET {
namespace {

template <int M>
constexpr size_t kVectors = SingleFft<M>::kVectors;

template <int M>
void SyndromeWeights(const Params& params, const Gf* g, SlicedElements* weights) {
  using E = Element<M, Words4>;
  const Scratch<E> values(2 * kVectors<M>);
  E* const points = values.data() + kVectors<M>;
  E polynomial;
  Slice(g, params.error_weight + 1, polynomial);
  SingleFft<M>(params.error_weight + 1).Evaluate(polynomial, values.data());
  SingleFft<M>(2).Evaluate(E::OneIn(Words4{2}), points);
  for (size_t v = 0; v < kVectors<M>; ++v) {
    E weight;
    Invert(values[v], weight);
    Square(weight, 1, weight);
    Square(points[v], 8, points[v]);
    for (size_t i = v; i < SyndromeWeightCount(params); i += kVectors<M>) {
      std::memcpy(&weights[i], &weight, sizeof(weight));
      Multiply(weight, points[v], weight);
    }
  }
}

// Sets a bit for each position of the code.
template <int M>
void PlaceWord(const DecodingTables& tables, ByteView word, Words4* bits) {
  uint64_t words[4 * kVectors<M> + 1] = {};
  uint64_t* const from = words + tables.word_first / 64;
  for (size_t i = 0; 64 * i < tables.word_bits; ++i) {
    const uint64_t block = WordBits(word, tables.word_bits, i);
    from[i] |= block << tables.word_first % 64;
    from[i + 1] = block >> 1 >> (63 - tables.word_first % 64);
  }
  std::memcpy(bits, words, kVectors<M> * sizeof(Words4));
}

// Sets lane j of `syndrome`, which may run on into a second element, to S_j for j < 2t. `values` is
// room for an element at each point.
template <int M>
[[gnu::noinline]] void FindSyndrome(const DecodingTables& tables, ByteView word,
                                    Element<M, Words4>* values, Element<M, Words4>* syndrome) {
  const size_t t = tables.params.error_weight;
  Words4 bits[kVectors<M>];
  PlaceWord<M>(tables, word, bits);
  PositionsToPoints<M>(tables, bits);
  for (size_t part = 0; 256 * part < 2 * t; ++part) {
    for (size_t v = 0; v < kVectors<M>; ++v) {
      const auto weight = LoadElement<M>(tables.weights[part * kVectors<M> + v]);
      PQBATCH_UNROLL
      for (int b = 0; b < M; ++b) values[v][b] = weight[b] & bits[v];
    }
    const size_t left = 2 * t - 256 * part;
    SingleFft<M>(left < 256 ? left : 256).PowerSums(values, syndrome[part]);
  }
}

template <int M>
void SyndromeForLane(const DecodingTables& tables, ByteView word, Strip* strips) {
  Element<M, Words4> values[kVectors<M>];
  Element<M, Words4> syndrome[2];
  FindSyndrome<M>(tables, word, values, syndrome);

  const size_t length = 2 * tables.params.error_weight;
  uint64_t words[RoundUp(2 * M * kMaxErrorWeight, kStripBits) / 64 + 1] = {};
  for (size_t first = 0; first < length; first += 64) {
    const uint64_t used = ~uint64_t{0} >> (length - first < 64 ? 64 - (length - first) : 0);
    for (size_t b = 0, at = first; b < M; ++b, at += length) {
      const uint64_t block = syndrome[first / 256][b][first / 64 % 4] & used;
      words[at / 64] |= block << at % 64;
      words[at / 64 + 1] |= block >> 1 >> (63 - at % 64);
    }
  }
  for (size_t s = 0; s < SyndromeStrips(tables.params); ++s) {
    std::memcpy(&strips[s * kMaxLanes], &words[s * kStripBits / 64], sizeof(Strip));
  }
}

template <int M>
void Permute(const DecodingTables& tables, const uint8_t* by_point, uint8_t* by_position) {
  Words4 bits[kVectors<M>];
  for (size_t v = 0; v < kVectors<M>; ++v) bits[v] = Load<Words4>(by_point + v * sizeof(Words4));
  PointsToPositions<M>(tables, bits);
  std::memcpy(by_position, bits, tables.params.error_bytes());
}

template <int M>
void Decode(const DecodingTables& tables, ByteView word, uint8_t* roots, uint64_t* full_length) {
  using E = Element<M, Words4>;
  const size_t t = tables.params.error_weight;
  E values[kVectors<M>];
  E syndrome[2];
  FindSyndrome<M>(tables, word, values, syndrome);
  EndStage("syndrome");

  E locator;
  *full_length = SingleLocator<M>(syndrome, t).Find(locator);
  EndStage("locator");

  SingleFft<M>(t + 1).Evaluate(locator, values);
  Words4 bits[kVectors<M>];
  for (size_t v = 0; v < kVectors<M>; ++v) bits[v] = ~NonzeroLanes(values[v]);
  EndStage("roots");

  Permute<M>(tables, reinterpret_cast<const uint8_t*>(bits), roots);
  EndStage("permute");
}

template <int M>
uint64_t ShortestRecurrence(size_t t, const Gf* sequence, Gf* polynomial) {
  Element<M, Words4> sliced[2];
  for (size_t first = 0; first < 2 * t; first += 256) {
    Slice(sequence + first, 2 * t - first, sliced[first / 256]);
  }
  Element<M, Words4> locator;
  const uint64_t full_length = SingleLocator<M>(sliced, t).Find(locator);
  for (size_t i = 0; i <= t; ++i) polynomial[i] = Lane(locator, i);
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
    ProductSum<M, Words4> sum;
    for (size_t row = 0; row < t; ++row) {
      E entry;
      PQBATCH_UNROLL
      for (int b = 0; b < M; ++b) {
        entry[b] = -((simd::Broadcast<Words4>(vector[b][row / 64]) >> row % 64) & 1);
      }
      sum.Add(&entry, &rows[row], 1);
    }
    sum.Finish(vector);
  }
}

}  // namespace

const SingleKernels kSingleKernels = {
    .decode =
        [](const DecodingTables& tables, ByteView word, uint8_t* roots, uint64_t* full_length) {
          (tables.params.field_bits == 12 ? Decode<12> : Decode<13>)(tables, word, roots,
                                                                     full_length);
        },
    .syndrome =
        [](const DecodingTables& tables, ByteView word, Strip* syndrome) {
          (tables.params.field_bits == 12 ? SyndromeForLane<12> : SyndromeForLane<13>)(tables, word,
                                                                                       syndrome);
        },
    .permute =
        [](const DecodingTables& tables, const uint8_t* by_point, uint8_t* by_position) {
          (tables.params.field_bits == 12 ? Permute<12> : Permute<13>)(tables, by_point,
                                                                       by_position);
        },
    .syndrome_weights =
        [](const Params& params, const Gf* g, SlicedElements* weights) {
          (params.field_bits == 12 ? SyndromeWeights<12> : SyndromeWeights<13>)(params, g, weights);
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
