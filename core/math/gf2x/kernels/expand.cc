// From exponents to coefficients.
#include <cstring>

#include "core/base/constant_time.h"
#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {
namespace {

using Octets = uint8_t __attribute__((vector_size(sizeof(Words))));

PQBATCH_INLINE Octets OctetIndices() { return Octets(IntIndices() * 0x04040404 + 0x03020100); }

// Expand sets the bits of four exponents at a time. A byte's low four bits name a subset of them.
constexpr size_t kGroup = 4;

// With AVX-512, a compiler may turn `comparison & x` into a load of x under a secret mask.
template <typename V>
PQBATCH_INLINE V AsVector(V comparison) {
#if defined(__AVX512F__)
  asm("" : "+v"(comparison));
#endif
  return comparison;
}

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
  static constexpr size_t kCapacity = RoundUp(kMaxExponents, kGroup);
  int32_t rows[kCapacity];
  uint8_t columns[kCapacity];
  uint8_t bits[kCapacity];
};

// A byte gets the bits of those exponents that match both its row and its column.
PQBATCH_INLINE void SetGroup(const Places& places, size_t first, size_t rows, Words* out) {
  int32_t in_row[RoundUp(kMaxRows, kVectorInts)];  // Four copies of each subset.
  for (size_t row = 0; row < rows; row += kVectorInts) {
    Store(in_row + row, Matching(IntIndices() + static_cast<int32_t>(row), places.rows + first));
  }
  Octets in_column[kRowVectors];
  PQBATCH_UNROLL
  for (size_t i = 0; i < kRowVectors; ++i) {
    in_column[i] =
        Matching(OctetIndices() + static_cast<uint8_t>(i * sizeof(Words)), places.columns + first);
  }
  const SubsetTable table(places.bits + first);
  _Pragma("GCC unroll 2") for (size_t row = 0; row < rows; ++row) {
    const auto subset = Octets(Ints{} + in_row[row]);
    PQBATCH_UNROLL
    for (size_t i = 0; i < kRowVectors; ++i) {
      out[row * kRowVectors + i] |= Words(table(subset & in_column[i]));
    }
  }
}

}  // namespace

void Expand(size_t length, const Exponents& exponents, size_t first, uint64_t* out) {
  Places places;
  for (size_t k = 0; k < RoundUp(exponents.count, kGroup); ++k) {
    // The barrier keeps the shift scalar: SSE2 would do it by way of floating point.
    const uint32_t exponent =
        ValueBarrier<uint32_t>(k < exponents.count ? exponents.values[k] - first : ~0U);
    places.rows[k] = static_cast<int32_t>(exponent / (8 * kRowBytes));
    places.columns[k] = exponent / 8 % kRowBytes;
    places.bits[k] = 1 << exponent % 8;
  }
  std::memset(out, 0, 8 * PaddedWords(length));
  for (size_t k = 0; k < exponents.count; k += kGroup) {
    SetGroup(places, k, length / (8 * kRowBytes) + 1, AsVectors(out));
  }
  ClearPadding(length, out);
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
