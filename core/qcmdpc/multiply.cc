// Dense multiplication modulo x^r - 1, by Karatsuba's method all the way down to single words.
//
// Each r is a round number of words, the body, and at most two more, so nothing is padded. The body
// is cut into eight pieces, which gives 27 smaller products. Each lane of a Block works on one of
// them, so that no step but the first and the last moves data between lanes.
#include <cstdlib>

#include "core/qcmdpc/carryless.h"
#include "core/qcmdpc/karatsuba.h"
#include "core/qcmdpc/target.h"

namespace pqbatch::qcmdpc::PQBATCH_TARGET {
namespace {

constexpr size_t kPieces = 8;
constexpr size_t kGroups = DivideRoundingUp(ProductCount(kPieces), kLanes);
constexpr size_t kSlots = kGroups * kLanes;

// One of the three word-by-word products that make a product of lanes, for kSize lanes by kSize.
template <size_t kSize, int kA, int kB>
PQBATCH_INLINE void MultiplyWords(const Block* a_factors, const Block* b_factors, Block* terms) {
  constexpr size_t kCount = ProductCount(kSize);
  Block products[kCount];
  PQBATCH_UNROLL
  for (size_t i = 0; i < kCount; ++i) products[i] = WordProduct<kA, kB>(a_factors[i], b_factors[i]);
  Interpolate<kSize>(products, terms);
}

template <size_t kSize>
PQBATCH_INLINE void MultiplyInRegisters(const Block* a, const Block* b, Block* out) {
  constexpr size_t kCount = ProductCount(kSize);
  constexpr size_t kTerms = 2 * kSize - 1;
  Block sums[kSize];  // The sum of a's two words, then that of b's.
  PQBATCH_UNROLL
  for (size_t i = 0; i < kSize; ++i) {
    sums[i] = PickWords<0, 0>(a[i], b[i]) ^ PickWords<1, 1>(a[i], b[i]);
  }
  Block a_factors[kCount], b_factors[kCount], sum_factors[kCount];
  Block low[kTerms], high[kTerms], middle[kTerms];
  Evaluate<kSize>(a, a_factors);
  Evaluate<kSize>(b, b_factors);
  Evaluate<kSize>(sums, sum_factors);
  MultiplyWords<kSize, 0, 0>(a_factors, b_factors, low);
  MultiplyWords<kSize, 1, 1>(a_factors, b_factors, high);
  MultiplyWords<kSize, 0, 1>(sum_factors, sum_factors, middle);

  Block last_high{};
  Block last_cross{};
  PQBATCH_UNROLL
  for (size_t i = 0; i < kTerms; ++i) {
    const Block cross = simd::Xor3(low[i], high[i], middle[i]);
    out[i] = simd::Xor3(low[i], last_high, PickWords<1, 0>(last_cross, cross));
    last_high = high[i];
    last_cross = cross;
  }
  out[kTerms] = last_high ^ PickWords<1, 0>(last_cross, Block{});
}

// In each lane, multiplies two polynomials of 128 * kSize bits.
template <size_t kSize>
[[gnu::noinline]] void MultiplyLanes(const Block* __restrict a, const Block* __restrict b,
                                     Block* __restrict out) {
  if constexpr (kSize <= 5) {
    MultiplyInRegisters<kSize>(a, b, out);
  } else {
    static_assert(kSize % 2 == 0);
    constexpr size_t kHalf = kSize / 2;
    Block a_sum[kHalf], b_sum[kHalf], middle[kSize];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) {
      a_sum[i] = a[i] ^ a[kHalf + i];
      b_sum[i] = b[i] ^ b[kHalf + i];
    }
    MultiplyLanes<kHalf>(a, b, out);
    MultiplyLanes<kHalf>(a + kHalf, b + kHalf, out + kSize);
    MultiplyLanes<kHalf>(a_sum, b_sum, middle);
    PQBATCH_UNROLL
    for (size_t i = 0; i < kHalf; ++i) {
      const Block shared = out[kHalf + i] ^ out[kSize + i];
      out[kHalf + i] = simd::Xor3(shared, out[i], middle[i]);
      out[kSize + i] = simd::Xor3(shared, out[kSize + kHalf + i], middle[kHalf + i]);
    }
  }
}

// Writes the factors of an operand whose pieces have `size` vectors, in groups of one per lane.
void SplitIntoLanes(const Words* __restrict operand, size_t size, Words* __restrict groups) {
  for (size_t column = 0; column < size; ++column) {
    Words pieces[kPieces];
    Words factors[kSlots];
    factors[kSlots - 1] = Words{};
    PQBATCH_UNROLL
    for (size_t i = 0; i < kPieces; ++i) pieces[i] = operand[i * size + column];
    Evaluate<kPieces>(pieces, factors);
    PQBATCH_UNROLL
    for (size_t slot = 0; slot < kSlots; slot += kLanes) {
      TransposeLanes(factors + slot);
      PQBATCH_UNROLL
      for (size_t i = 0; i < kLanes; ++i)
        groups[slot * size + column * kLanes + i] = factors[slot + i];
    }
  }
}

// One column of the terms, from groups of products that have `size` vectors each.
PQBATCH_INLINE void InterpolateColumn(const Words* groups, size_t size, size_t column,
                                      Words* terms) {
  Words products[kSlots];
  PQBATCH_UNROLL
  for (size_t slot = 0; slot < kSlots; slot += kLanes) {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kLanes; ++i)
      products[slot + i] = groups[slot * size + column * kLanes + i];
    TransposeLanes(products + slot);
  }
  Interpolate<kPieces>(products, terms);
}

// The way back from SplitIntoLanes. A term is two pieces long, so it overlaps the next.
void JoinFromLanes(const Words* __restrict groups, size_t size, Words* __restrict product) {
  Words terms[2 * kPieces - 1];
  for (size_t column = 0; column < size; ++column) {
    InterpolateColumn(groups, 2 * size, column, terms);
    PQBATCH_UNROLL
    for (size_t i = 0; i < 2 * kPieces - 1; ++i) product[i * size + column] = terms[i];
    product[(2 * kPieces - 1) * size + column] = Words{};
  }
  for (size_t column = size; column < 2 * size; ++column) {
    InterpolateColumn(groups, 2 * size, column, terms);
    PQBATCH_UNROLL
    for (size_t i = 0; i < 2 * kPieces - 1; ++i) product[i * size + column] ^= terms[i];
  }
}

// Takes 4 * kSlots pieces of scratch.
template <size_t kBodyWords>
void MultiplyBodies(const uint64_t* a, const uint64_t* b, uint64_t* product, uint64_t* scratch) {
  constexpr size_t kPieceWords = kBodyWords / kPieces;
  constexpr size_t kGroupBlocks = kPieceWords / 2;
  uint64_t* a_groups = scratch;
  uint64_t* b_groups = a_groups + kSlots * kPieceWords;
  uint64_t* product_groups = b_groups + kSlots * kPieceWords;
  SplitIntoLanes(AsVectors(a), kPieceWords / kVectorWords, AsVectors(a_groups));
  SplitIntoLanes(AsVectors(b), kPieceWords / kVectorWords, AsVectors(b_groups));
  for (size_t at = 0; at < kGroups * kGroupBlocks; at += kGroupBlocks) {
    MultiplyLanes<kGroupBlocks>(reinterpret_cast<const Block*>(a_groups) + at,
                                reinterpret_cast<const Block*>(b_groups) + at,
                                reinterpret_cast<Block*>(product_groups) + 2 * at);
  }
  JoinFromLanes(AsVectors(product_groups), kPieceWords / kVectorWords, AsVectors(product));
}

// sum += word * a, where a has `words` words, rounded up to whole blocks.
void AddWordMultiple(uint64_t word, const uint64_t* a, size_t words, uint64_t* sum) {
  const auto factor = simd::Broadcast<Block>(word);
  Block last_odd{};
  size_t at = 0;
  for (; at < words; at += kBlockWords) {
    const auto block = Load<Block>(a + at);
    const Block odd = WordProduct<1, 0>(block, factor);
    Store(sum + at, simd::Xor3(Load<Block>(sum + at), WordProduct<0, 0>(block, factor),
                               ShiftUpOneWord(last_odd, odd)));
    last_odd = odd;
  }
  sum[at] ^= last_odd[kBlockWords - 1];
}

}  // namespace

void Multiply(size_t length, const uint64_t* a, const uint64_t* b, uint64_t* out,
              uint64_t* scratch) {
  const size_t words = DivideRoundingUp(length, 64);
  const size_t body = words / 64 * 64;
  uint64_t* product = scratch;
  scratch += 2 * body + 16;
  switch (body) {
    case 192:
      MultiplyBodies<192>(a, b, product, scratch);
      break;
    case 384:
      MultiplyBodies<384>(a, b, product, scratch);
      break;
    case 512:
      MultiplyBodies<512>(a, b, product, scratch);
      break;
    case 640:
      MultiplyBodies<640>(a, b, product, scratch);
      break;
    default:
      std::abort();  // A new parameter set needs a case above.
  }
  for (size_t i = 0; i < 16; i += kVectorWords) Store(product + 2 * body + i, Words{});
  for (size_t i = body; i < words; ++i) {
    AddWordMultiple(a[i], b, words, product + i);
    AddWordMultiple(b[i], a, body, product + i);
  }

  for (size_t i = 0; i <= length / kVectorBits; ++i) {
    AsVectors(out)[i] = AsVectors(product)[i] ^ LoadBits(product, length + i * kVectorBits);
  }
  ClearPadding(length, out);
}

}  // namespace pqbatch::qcmdpc::PQBATCH_TARGET
