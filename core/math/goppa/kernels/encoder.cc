#include "core/math/goppa/kernels/encoder.h"

#include <bit>
#include <cstring>
#include <utility>

#include "core/base/secret.h"
#include "core/simd/kernels/lanes.h"
#include "core/simd/kernels/transpose.h"

namespace pqbatch::goppa::PQBATCH_TARGET {
namespace {

using simd::Words;
using simd::Words4;
using Lanes = uint32_t __attribute__((vector_size(sizeof(Words))));
using SignedLanes = int32_t __attribute__((vector_size(sizeof(Words))));

constexpr size_t kLanes = sizeof(Lanes) / sizeof(uint32_t);
constexpr size_t kAtOnce = 8;  // Vectors of sums, which stay in registers.
static_assert(kErrorBlockBytes % (kAtOnce * sizeof(Lanes)) == 0);

// The number of ones in each lane. Not every CPU has an instruction that counts in constant time.
PQBATCH_INLINE Lanes Ones(Lanes x) {
  x -= x >> 1 & 0x55555555;
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  x = (x + (x >> 4)) & 0x0f0f0f0f;
  x += x >> 8;
  return (x + (x >> 16)) & 0xff;
}

PQBATCH_INLINE Lanes OrIfEqual(Lanes a, Lanes b, Lanes sum, Lanes bits) {
#if defined(__AVX512F__)
  const __mmask16 equal = _mm512_cmpeq_epi32_mask(__m512i(a), __m512i(b));
  return Lanes(_mm512_mask_or_epi32(__m512i(sum), equal, __m512i(sum), __m512i(bits)));
#else
  return sum | (Lanes(a == b) & bits);
#endif
}

// Every draw is offered to every 32-bit word of the error, and only its own takes it.
size_t SetBits(const uint8_t* draws, size_t count, size_t range, size_t positions, uint8_t* error) {
  uint32_t words[RoundUp(kMaxErrorWeight, kLanes)];
  uint32_t bits[RoundUp(kMaxErrorWeight, kLanes)];
  for (size_t i = 0; i < RoundUp(count, kLanes); ++i) {
    words[i] = i < count ? Load<uint16_t>(draws + 2 * i) : 0;
  }
  for (size_t i = 0; i < count; i += kLanes) {
    const Lanes position = Load<Lanes>(&words[i]) & static_cast<uint32_t>(range - 1);
    Lanes bit = (position - static_cast<uint32_t>(positions)) >> 31;
    PQBATCH_UNROLL
    for (int k = 0; k < 5; ++k) {  // Nothing is shifted by a secret count.
      bit = simd::Blend(Lanes(SignedLanes(position << (31 - k)) >> 31), bit << (1 << k), bit);
    }
    Store(&words[i], position >> 5);
    Store(&bits[i], bit);
  }

  Lanes numbers[kAtOnce];
  for (size_t i = 0; i < kAtOnce * kLanes; ++i) numbers[i / kLanes][i % kLanes] = i;
  Lanes ones{};
  for (uint32_t first = 0; size_t{32} * first < positions; first += kAtOnce * kLanes) {
    uint8_t* const block = error + sizeof(uint32_t) * first;
    Lanes sums[kAtOnce];
    PQBATCH_UNROLL
    for (size_t v = 0; v < kAtOnce; ++v) sums[v] = Load<Lanes>(block + v * sizeof(Lanes));
    for (size_t i = 0; i < count; ++i) {
      const Lanes word = Lanes{} + words[i] - first;
      const Lanes bit = Lanes{} + bits[i];
      PQBATCH_UNROLL
      for (size_t v = 0; v < kAtOnce; ++v) sums[v] = OrIfEqual(word, numbers[v], sums[v], bit);
    }
    PQBATCH_UNROLL
    for (size_t v = 0; v < kAtOnce; ++v) {
      Store(block + v * sizeof(Lanes), sums[v]);
      ones += Ones(sums[v]);
    }
  }
  uint32_t weight = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) weight += ones[lane];
  return weight;
}

// Two vectors' halves of each 2 * kStep bits, each folded into one half.
template <int kStep>
PQBATCH_INLINE Words Fold(Words a, Words b) {
  const auto low = simd::Broadcast<Words>(~uint64_t{0} / ((uint64_t{1} << kStep) + 1));
  return simd::Blend(low, a ^ a >> kStep, b ^ b << kStep);
}

// Bit i of the result is the inner product of `tail` and row i of eight. Reads whole vectors.
[[gnu::noinline]] uint8_t BandTimesTail(const uint8_t* rows, size_t row_bytes,
                                        const uint8_t* tail) {
  Words s[8] = {};
  for (size_t at = 0; at < row_bytes; at += sizeof(Words)) {
    const auto bits = Load<Words>(tail + at);
    [&]<size_t... kRow>(std::index_sequence<kRow...>) __attribute__((always_inline)) {
      ((s[kRow] = simd::XorAnd(s[kRow], bits, Load<Words>(rows + kRow * row_bytes + at))), ...);
    }(std::make_index_sequence<8>());
  }
  const Words all = Fold<1>(Fold<2>(Fold<4>(s[0], s[4]), Fold<4>(s[2], s[6])),
                            Fold<2>(Fold<4>(s[1], s[5]), Fold<4>(s[3], s[7])));
  uint64_t word = 0;
  PQBATCH_UNROLL
  for (size_t i = 0; i < simd::kWordCount<Words>; ++i) word ^= all[i];
  word ^= word >> 32;
  word ^= word >> 16;
  return word ^ word >> 8;
}

// An error's first mt bits start its syndrome, and the rest, its tail, multiply the matrix.
void OneSyndrome(const Params& params, const uint8_t* matrix, const uint8_t* error,
                 uint8_t* syndrome) {
  const size_t row_bytes = params.row_bytes();
  const size_t whole = params.check_bits() / 8;
  const size_t shift = params.check_bits() % 8;
  const Scratch<uint8_t> tail(row_bytes + sizeof(Words));
  std::memset(tail.data(), 0, tail.size());
  std::memcpy(tail.data(), error + whole, params.error_bytes() - whole);
  std::memcpy(syndrome, error, whole);
  if (shift != 0) {
    syndrome[whole] = error[whole] & ((1 << shift) - 1);
    for (size_t i = 0; i <= row_bytes; i += 4) {
      Store<uint32_t>(&tail[i], Load<uint64_t>(&tail[i]) >> shift);
    }
  }
  // A row is read on to the end of a vector, so the last ones are read from a copy.
  const Scratch<uint8_t> copy(8 * row_bytes + sizeof(Words));
  for (size_t i = 0, left = params.matrix_bytes(); i < params.check_bytes();
       ++i, left -= 8 * row_bytes) {
    const uint8_t* band = matrix + 8 * i * row_bytes;
    if (left < copy.size()) {
      std::memset(copy.data(), 0, copy.size());
      std::memcpy(copy.data(), band, left);
      band = copy.data();
    }
    syndrome[i] ^= BandTimesTail(band, row_bytes, tail.data());
  }
}

// In a batch, plane j holds bit j of every error, and a plane of the syndromes is the sum of those
// that its row of the matrix marks. For a strip of columns, all sums of each few planes are put in
// a table. The matrix is public, so its bits may choose the entries.
constexpr size_t kIndexBits = 6;
constexpr size_t kTables = 8;
constexpr size_t kStripBits = kTables * kIndexBits;
static_assert(kStripBits % 8 == 0 && kStripBits <= 64);
static_assert(simd::kLaneCount<Words4> == kSyndromesAtOnce);

struct Table {
  Words4 sums[1 << kIndexBits];
};

PQBATCH_INLINE void FillTable(const Words4* planes, Table& table) {
  table.sums[0] = Words4{};
  PQBATCH_UNROLL
  for (size_t bit = 0; bit < kIndexBits; ++bit) {
    const Words4 plane = planes[bit];
    PQBATCH_UNROLL
    for (size_t i = 0; i < size_t{1} << bit; ++i)
      table.sums[(1 << bit) + i] = table.sums[i] ^ plane;
  }
}

PQBATCH_INLINE void AddEntries(const Table* tables, uint64_t strip, Words4& sum) {
  Words4 entries = sum;
  PQBATCH_UNROLL
  for (size_t i = 0; i < kTables; ++i) {
    // The entry's offset, with one shift and one mask.
    const uint64_t offset =
        std::rotr(strip, static_cast<int>(i * kIndexBits) - 5) & (sizeof(Table) - 32);
    entries ^=
        *reinterpret_cast<const Words4*>(reinterpret_cast<const uint8_t*>(&tables[i]) + offset);
  }
  sum = entries;
}

void ManySyndromes(const Params& params, const uint8_t* matrix, Rows errors, MutableRows out,
                   size_t count) {
  const size_t padded = RoundUp(params.error_bytes(), 8);
  const Scratch<Words4> planes(8 * padded + kStripBits);
  {
    const Scratch<uint8_t> rows(kSyndromesAtOnce * padded);
    std::memset(rows.data(), 0, rows.size());
    for (size_t i = 0; i < count; ++i) std::memcpy(&rows[i * padded], errors[i], errors.size);
    for (size_t at = 0; at < padded; at += 8) {
      simd::RowsToPlanes({rows.data(), padded, padded}, at, &planes[8 * at]);
    }
    std::memset(&planes[8 * padded], 0, kStripBits * sizeof(Words4));
  }

  const size_t rows = params.check_bits();
  const size_t row_bytes = params.row_bytes();
  const Scratch<Table> tables(kTables);
  for (size_t at = 0; at < row_bytes; at += kStripBits / 8) {
    for (size_t i = 0; i < kTables; ++i)
      FillTable(&planes[rows + 8 * at + i * kIndexBits], tables[i]);
    // What follows a row meets planes of zeros, but nothing follows the last.
    const uint8_t* strip = matrix + at;
    for (size_t row = 0; row + 1 < rows; ++row, strip += row_bytes) {
      __builtin_prefetch(strip + 8 * row_bytes);
      AddEntries(tables.data(), Load<uint64_t>(strip), planes[row]);
    }
    uint64_t last = 0;
    std::memcpy(&last, strip, row_bytes - at < 8 ? row_bytes - at : 8);
    AddEntries(tables.data(), last, planes[rows - 1]);
  }
  std::memset(&planes[rows], 0, 8 * sizeof(Words4));  // The padding bits.
  simd::PlanesToRows(planes.data(), out, count);
}

}  // namespace

const EncoderKernels kEncoderKernels = {
    .set_bits = SetBits, .one_syndrome = OneSyndrome, .many_syndromes = ManySyndromes};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
