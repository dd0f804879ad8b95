// From exponents to coefficients.
#include <cstring>

#include "core/base/constant_time.h"
#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {
namespace {

PQBATCH_INLINE Octets OctetIndices() { return Octets(IntIndices() * 0x04040404 + 0x03020100); }

// Expand sets the bits of four exponents at a time. A byte's low four bits name a subset of them.
constexpr size_t kGroup = 4;

// For each byte, the subset whose keys equal it.
template <typename V, typename Key>
PQBATCH_INLINE V Matching(V candidates, const Key* keys) {
  V subsets{};
  PQBATCH_UNROLL
  for (size_t k = 0; k < kGroup; ++k)
    subsets |= AsVector(V(candidates == keys[k])) & V(Octets{} + uint8_t(1 << k));
  return subsets;
}

// Gives each byte the union of `bits` over its subset.
class SubsetTable {
 public:
#if defined(__AVX2__)
  PQBATCH_INLINE explicit SubsetTable(const uint8_t* bits) : table_(Unions(bits, OctetIndices())) {}

  // The shuffle reads a register, so its indices may be secret.
  PQBATCH_INLINE Octets operator()(Octets subsets) const {
#if defined(__AVX512F__)
    return Octets(_mm512_shuffle_epi8(__m512i(table_), __m512i(subsets)));
#else
    return Octets(_mm256_shuffle_epi8(__m256i(table_), __m256i(subsets)));
#endif
  }

 private:
  Octets table_;
#else
  PQBATCH_INLINE explicit SubsetTable(const uint8_t* bits) { std::memcpy(bits_, bits, kGroup); }

  PQBATCH_INLINE Octets operator()(Octets subsets) const { return Unions(bits_, subsets); }

 private:
  uint8_t bits_[kGroup];
#endif

  PQBATCH_INLINE static Octets Unions(const uint8_t* bits, Octets subsets) {
    Octets unions{};
    PQBATCH_UNROLL
    for (size_t k = 0; k < kGroup; ++k) {
      const uint8_t member = 1 << k;
      unions |= AsVector(Octets((subsets & member) == member)) & bits[k];
    }
    return unions;
  }
};

// Expand sees a polynomial as rows of this many vectors.
constexpr size_t kRowVectors = kVectorBits == 512 ? 1 : 2;
constexpr size_t kRowBytes = kRowVectors * sizeof(Words);
constexpr size_t kMaxRows = PaddedWords(kMaxLength) * 8 / kRowBytes;

// Where each exponent's bit lies.
struct Places {
  static constexpr size_t kCapacity = RoundUp(kMaxExponents, 2 * kGroup);
  int32_t rows[kCapacity];
  uint8_t columns[kCapacity];
  uint8_t bits[kCapacity];
};

// One group of exponents. A byte gets the bits of those that match both its row and its column.
class Group {
 public:
  PQBATCH_INLINE Group(const Places& places, size_t first, size_t rows, int32_t* in_row)
      : in_row_(in_row), table_(places.bits + first) {
    for (size_t row = 0; row < rows; row += kVectorInts) {
      Store(in_row + row, Matching(IntIndices() + static_cast<int32_t>(row), places.rows + first));
    }
    PQBATCH_UNROLL
    for (size_t i = 0; i < kRowVectors; ++i) {
      in_column_[i] = Matching(OctetIndices() + static_cast<uint8_t>(i * sizeof(Words)),
                               places.columns + first);
    }
  }

  // Vector i of a row.
  PQBATCH_INLINE Words Bits(size_t row, size_t i) const {
    return Words(table_(Octets(Ints{} + in_row_[row]) & in_column_[i]));
  }

 private:
  const int32_t* in_row_;  // Four copies of each row's subset.
  Octets in_column_[kRowVectors];
  SubsetTable table_;
};

// Two groups share a pass, whose stores would otherwise set the pace.
PQBATCH_INLINE void SetTwoGroups(const Places& places, size_t first, size_t rows, Words* out) {
  int32_t in_row[2][RoundUp(kMaxRows, kVectorInts)];
  const Group a(places, first, rows, in_row[0]);
  const Group b(places, first + kGroup, rows, in_row[1]);
  _Pragma("GCC unroll 2") for (size_t row = 0; row < rows; ++row) {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kRowVectors; ++i)
      out[row * kRowVectors + i] |= a.Bits(row, i) | b.Bits(row, i);
  }
}

}  // namespace

void Expand(size_t length, const Exponents& exponents, size_t first, uint64_t* out) {
  Places places;
  for (size_t k = 0; k < RoundUp(exponents.count, 2 * kGroup); ++k) {
    // The barrier keeps the shift scalar: SSE2 would do it by way of floating point.
    const uint32_t exponent =
        ValueBarrier<uint32_t>(k < exponents.count ? exponents.values[k] - first : ~0U);
    places.rows[k] = static_cast<int32_t>(exponent / (8 * kRowBytes));
    places.columns[k] = exponent / 8 % kRowBytes;
    places.bits[k] = 1 << exponent % 8;
  }
  std::memset(out, 0, 8 * PaddedWords(length));
  for (size_t k = 0; k < exponents.count; k += 2 * kGroup) {
    SetTwoGroups(places, k, length / (8 * kRowBytes) + 1, AsVectors(out));
  }
  ClearPadding(length, out);
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
