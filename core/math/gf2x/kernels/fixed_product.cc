// Multiplication modulo x^r - 1 by a fixed factor, by Toom's method transposed.
//
// Let A be the factor a repeated without end, and cut b into k pieces b_j of L bits. Piece i of a b
// is then bits 0 to L - 1 of the sum over j of T(i - j) b_j, where T(d) = x^(-Ld) A. Take 2k - 1
// points z, and series K_z such that T(d) is the sum over z of z^d K_z, for every |d| < k. Then
//
//   piece i = the sum over z of  z^i  K_z  (the sum over j of z^-j b_j).
//
// So 2k - 1 small products take the place of k^2. The points are powers of x, which makes both sums
// mere shifts. All of Toom's divisions go into finding the K_z, and that is done once.
//
// Each point has a lane of 64 bits. For z = x^-e, b's value is the sum of x^(ej) b_j, and the small
// product is shifted down by e from one piece to the next. For z = x^e the same holds with the
// pieces in reverse order.
#include <cstring>
#include <utility>

#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/toeplitz.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {
namespace {

using SignedWords = int64_t __attribute__((vector_size(sizeof(Words))));

constexpr size_t kMaxValueWords = 64;

// first, first + 1 and so on, which may be negative.
PQBATCH_INLINE SignedWords Counting(size_t first) {
  static constexpr int64_t kIndices[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return Load<SignedWords>(kIndices) + static_cast<int64_t>(first);
}

// Shifts a string of words in each lane, by that lane's own public number of bits, under 64.
class Funnel {
 public:
  PQBATCH_INLINE explicit Funnel(SignedWords bits) : bits_(Words(bits) & 63) {}

#if defined(__AVX512VBMI2__)
  PQBATCH_INLINE Words Up(Words word, Words below) const {
    return Words(_mm512_shldv_epi64(__m512i(word), __m512i(below), __m512i(bits_)));
  }
  PQBATCH_INLINE Words Down(Words word, Words above) const {
    return Words(_mm512_shrdv_epi64(__m512i(word), __m512i(above), __m512i(bits_)));
  }
#elif defined(__AVX2__) && !defined(__AVX512F__)
  // The instructions, unlike the operators, define a shift by 64.
  PQBATCH_INLINE Words Up(Words word, Words below) const {
    return word << bits_ | Words(_mm256_srlv_epi64(__m256i(below), __m256i(64 - bits_)));
  }
  PQBATCH_INLINE Words Down(Words word, Words above) const {
    return word >> bits_ | Words(_mm256_sllv_epi64(__m256i(above), __m256i(64 - bits_)));
  }
#else
  PQBATCH_INLINE Words Up(Words word, Words below) const {
    return word << bits_ | below >> 1 >> (63 - bits_);
  }
  PQBATCH_INLINE Words Down(Words word, Words above) const {
    return word >> bits_ | (above + above) << (63 - bits_);
  }
#endif

 private:
  Words bits_;
};

// Shifts by the e of each point from `lane` on.
PQBATCH_INLINE Funnel StepOf(const Cut& cut, size_t lane) {
  const SignedWords exponents = Counting(lane - cut.middle);
  return Funnel(lane < cut.middle ? -exponents : exponents);
}

// The piece that the point in `lane` shifts `steps` times.
PQBATCH_INLINE size_t PieceAfter(size_t steps, const Cut& cut, size_t lane) {
  return lane < cut.middle ? steps : cut.pieces - 1 - steps;
}

// The word at a public bit offset, in a string whose words are `stride` apart.
PQBATCH_INLINE uint64_t WordAt(const uint64_t* words, size_t stride, size_t offset) {
  const uint64_t* first = words + offset / 64 * stride;
  return first[0] >> offset % 64 | first[stride] << 1 << (63 - offset % 64);
}

// A table has a series in each lane: word w of lane t is at table[w * kStride + t]. The stride is
// an odd number of cache lines, so that a column stays in the cache.
constexpr size_t kStride = 40;

// One vector's lanes of a table, which must have a word before it.
struct Column {
  uint64_t* start;
  uint64_t* end;
  Words wanted;  // The lanes that change.

  PQBATCH_INLINE Column(uint64_t* table, size_t rows, size_t lane, size_t first, size_t limit)
      : start(table + lane),
        end(start + rows * kStride),
        wanted(Words((~Counting(lane - first) & Counting(lane - limit)) >> 63)) {}

  // Adds to each series x^bits times the one that is `offset` lanes further on.
  void Add(ptrdiff_t offset, size_t bits) const {
    const Funnel funnel(SignedWords{} + static_cast<int64_t>(bits));
    const Words mask = wanted;
    Words below{};
    for (uint64_t *at = start, *stop = end; at != stop; at += kStride) {
      const auto word = Load<Words>(at + offset);
      *AsVectors(at) = simd::XorAnd(*AsVectors(at), funnel.Up(word, below), mask);
      below = word;
    }
  }

  // Divides each series by x^shift (1 + x^gap).
  void Divide(SignedWords shift, size_t gap) const {
    const Words mask = wanted;
    const Funnel down(shift & SignedWords(mask));
    Words above{};
    for (uint64_t *at = end, *stop = start; at != stop;) {
      at -= kStride;
      const Words word = *AsVectors(at);
      *AsVectors(at) = down.Down(word, above);
      above = word;
    }
    // 1 / (1 + y) = (1 + y) / (1 + y^2). Once the gap spans a word, each word follows from earlier
    // ones.
    for (; gap < 64; gap *= 2) Add(0, gap);
    const Funnel up(SignedWords{} + static_cast<int64_t>(gap - 64));
    Words last{};
    Words before_last{};
    for (uint64_t *at = start, *stop = end; at != stop; at += kStride) {
      const Words word = simd::XorAnd(*AsVectors(at), up.Up(last, before_last), mask);
      before_last = last;
      *AsVectors(at) = last = word;
    }
  }
};

// Turns the U_t into the K_p for which U_t is the sum of x^(pt) K_p, by Bjorck and Pereyra's method
// for Vandermonde systems. What the shifts drop spoils only bits under t * (points - 1) of U_t.
void SolveForPoints(const Cut& cut, uint64_t* table, size_t rows) {
  for (size_t step = 0; step + 1 < cut.points; ++step) {
    for (size_t limit = cut.lanes; limit > step + 1; limit -= kVectorWords) {
      Column(table, rows, limit - kVectorWords, step + 1, cut.points).Add(-1, step);
    }
  }
  for (size_t gap = cut.points - 1; gap > 0; --gap) {
    for (size_t lane = gap - gap % kVectorWords; lane < cut.lanes; lane += kVectorWords) {
      Column(table, rows, lane, gap, cut.points).Divide(Counting(lane - gap), gap);
    }
    const size_t first = gap - 1;
    for (size_t lane = first - first % kVectorWords; lane < cut.lanes; lane += kVectorWords) {
      Column(table, rows, lane, first, cut.points - 1).Add(1, 0);
    }
  }
}

// The sum of the vector's pairs of words.
PQBATCH_INLINE simd::Words2 SumOfPairs(const Words& vector) {
  const auto* pairs = reinterpret_cast<const simd::Words2*>(&vector);
  simd::Words2 sum = pairs[0];
  PQBATCH_UNROLL
  for (size_t i = 1; i < kVectorWords / 2; ++i) sum ^= pairs[i];
  return sum;
}

// In each pair of words, the sum of a's two, then that of b's.
template <size_t... kWord>
PQBATCH_INLINE Words SumsOfNeighbours(Words a, Words b, std::index_sequence<kWord...>) {
  return __builtin_shufflevector(a, b, (kWord + kWord % 2 * (kVectorWords - 1))...) ^
         __builtin_shufflevector(a, b, (kWord + kWord % 2 * (kVectorWords - 1) + 1)...);
}

// Adds the small products of the lanes from `first` to `limit`, which share an order of pieces,
// into every piece. A pass takes two steps, and leaves the small products shifted by them.
void AddIntoPieces(const Cut& cut, size_t first, size_t limit, Words* small_products,
                   uint64_t* product) {
  const size_t rows = cut.value_words - 1;
  Words sums[kMaxValueWords] = {};
  for (size_t steps = 0; steps < cut.pieces; steps += 2) {
    for (size_t lane = first; lane < limit; lane += kVectorWords) {
      const Funnel funnel = StepOf(cut, lane);
      Words* words = small_products + lane / kVectorWords * (cut.value_words + 1) + 1;
      Words above{};
      Words next_above{};
      _Pragma("GCC unroll 4") for (size_t i = 1; i <= rows; ++i) {
        const size_t w = rows - i;
        const Words word = words[w];
        const Words next = funnel.Down(word, above);
        words[w] = funnel.Down(next, next_above);
        sums[w] ^= SumsOfNeighbours(word, next, std::make_index_sequence<kVectorWords>());
        above = word;
        next_above = next;
      }
    }
    using Pair = simd::Words2;
    const size_t pairs = cut.piece_words / 2;
    Pair* piece = reinterpret_cast<Pair*>(product) + PieceAfter(steps, cut, first) * pairs;
    Pair* next_piece = reinterpret_cast<Pair*>(product) + PieceAfter(steps + 1, cut, first) * pairs;
    for (size_t i = 0; i < pairs; ++i) {
      const Pair low = SumOfPairs(sums[2 * i]);
      const Pair high = SumOfPairs(sums[2 * i + 1]);
      piece[i] ^= __builtin_shufflevector(low, high, 0, 2);
      next_piece[i] ^= __builtin_shufflevector(low, high, 1, 3);
      sums[2 * i] = sums[2 * i + 1] = Words{};
    }
  }
}

}  // namespace

void FixFactor(const Cut& cut, const uint64_t* a, uint64_t* factor, uint64_t* scratch) {
  const size_t r = cut.length;
  const size_t last = cut.points - 1;
  const size_t reach = 64 * cut.value_words;                 // Of K_z, to either side of x^0.
  const size_t origin = reach + (last - cut.middle) * last;  // Where x^0 lies in the table.
  const size_t rows = DivideRoundingUp(2 * reach + last * last, 64);
  uint64_t* table = scratch + 8;
  uint64_t* repeated = table + rows * kStride;
  std::memset(scratch, 0, 8 * (repeated - scratch));

  std::memcpy(repeated, a, 8 * PaddedWords(r));
  repeated[r / 64] |= a[0] << r % 64;
  for (size_t w = 0; w <= rows; ++w) repeated[r / 64 + 1 + w] = WordAt(a + w, 1, 64 - r % 64);

  // U_t = x^(middle t) T(t - (k - 1)), so that the points become x^0, x^1 and so on.
  for (size_t t = 0; t <= last; ++t) {
    const size_t bits = 64 * cut.piece_words;
    const size_t start = (2 * r + bits * t - bits * (cut.pieces - 1) - origin - cut.middle * t) % r;
    for (size_t w = 0; w < rows; ++w) {
      table[w * kStride + t] = WordAt(repeated + w, 1, start);
    }
  }
  SolveForPoints(cut, table, rows);

  // The first row of each small product only carries into the second, which holds x^0.
  for (size_t lane = 0; lane < cut.lanes; lane += kVectorWords) {
    Words diagonals[2 * kMaxValueWords - 1] = {};
    for (size_t p = lane; p < lane + kVectorWords && p <= last; ++p) {
      const size_t start = origin - reach - (p - cut.middle) * (cut.pieces - 1);
      for (size_t w = 0; w < 2 * cut.value_words - 1; ++w) {
        diagonals[w][p - lane] = WordAt(table + w * kStride + p, kStride, start);
      }
    }
    if (cut.value_words == 32) {
      WriteLeaves<32>(diagonals, AsVectors(factor + lane * ProductCount(32)));
    } else {
      WriteLeaves<64>(diagonals, AsVectors(factor + lane * ProductCount(64)));
    }
  }
}

void EvaluateAtPoints(const Cut& cut, const uint64_t* b, uint64_t* values, uint64_t* scratch) {
  const size_t rows = cut.value_words;
  std::memset(scratch, 0, 8 * cut.pieces * rows);
  for (size_t j = 0, at = 0; at < PaddedWords(cut.length); ++j, at += cut.piece_words) {
    const size_t left = PaddedWords(cut.length) - at;
    std::memcpy(scratch + j * rows, b + at, 8 * (left < cut.piece_words ? left : cut.piece_words));
  }
  std::memset(values, 0, 8 * cut.lanes * rows);
  for (size_t lane = 0; lane < cut.lanes; lane += kVectorWords) {
    const Funnel funnel = StepOf(cut, lane);
    Words* value = AsVectors(values + lane * rows);
    // Horner's rule, two steps to a pass.
    for (size_t steps = cut.pieces; steps > 0; steps -= 2) {
      const uint64_t* piece = scratch + PieceAfter(steps - 1, cut, lane) * rows;
      const uint64_t* next_piece = scratch + PieceAfter(steps - 2, cut, lane) * rows;
      Words below{};
      Words next_below{};
      _Pragma("GCC unroll 4") for (size_t w = 0; w < rows; ++w) {
        const Words word = value[w];
        const Words next = funnel.Up(word, below) ^ piece[w];
        value[w] = funnel.Up(next, next_below) ^ next_piece[w];
        below = word;
        next_below = next;
      }
    }
  }
}

void AddProduct(const Cut& cut, const uint64_t* factor, const uint64_t* values, uint64_t* sum,
                uint64_t* scratch) {
  const size_t rows = cut.value_words;
  for (size_t lane = 0; lane < cut.lanes; lane += kVectorWords) {
    const Words* value = AsVectors(values + lane * rows);
    Words* out = AsVectors(scratch + lane * (rows + 1));
    if (rows == 32) {
      MultiplyToeplitz<32>(AsVectors(factor + lane * ProductCount(32)), value, out);
    } else {
      MultiplyToeplitz<64>(AsVectors(factor + lane * ProductCount(64)), value, out);
    }
  }
  uint64_t* product = scratch + cut.lanes * (rows + 1);
  std::memcpy(product, sum, 8 * PaddedWords(cut.length));
  AddIntoPieces(cut, 0, cut.middle, AsVectors(scratch), product);
  AddIntoPieces(cut, cut.middle, cut.lanes, AsVectors(scratch), product);
  std::memcpy(sum, product, 8 * PaddedWords(cut.length));
  ClearPadding(cut.length, sum);
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
