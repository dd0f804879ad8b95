// A product in a ring as a Toeplitz product: into lanes, the matrix, the product, and back.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/bytes.h"
#include "core/math/polymul/kernels/arithmetic.h"
#include "core/math/polymul/kernels/divsteps.h"
#include "core/math/polymul/kernels/kernels.h"
#include "core/math/polymul/kernels/leaves.h"
#include "core/math/polymul/kernels/toeplitz.h"

namespace pqbatch::polymul::PQBATCH_TARGET {
namespace {

using Prime = Modular<kPrime>;

// Transposes the 8 x 8 matrix in each 128-bit part of eight vectors.
PQBATCH_INLINE void TransposeEight(Shorts (&v)[8]) {
  constexpr auto kLow = [](size_t i) { return i / 8 * 8 + i % 8 / 2 + i % 2 * kLanes; };
  constexpr auto kHigh = [](size_t i) { return i / 8 * 8 + i % 8 / 2 + i % 2 * kLanes + 4; };
  PQBATCH_UNROLL
  for (size_t round = 0; round < 3; ++round) {
    Shorts next[8];
    PQBATCH_UNROLL
    for (size_t i = 0; i < 4; ++i) {
      next[2 * i] = simd::Shuffle<kLow>(v[i], v[i + 4]);
      next[2 * i + 1] = simd::Shuffle<kHigh>(v[i], v[i + 4]);
    }
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i) v[i] = next[i];
  }
}

// Exchanges the 128-bit parts of vectors that are 8 apart: the other half of a transposition.
PQBATCH_INLINE void TransposeParts(Shorts (&v)[kLanes / 8]) {
  constexpr auto kEven = [](size_t i) { return i / 8 * 16 + i % 8; };
  constexpr auto kOdd = [](size_t i) { return i / 8 * 16 + i % 8 + 8; };
  constexpr size_t kParts = kLanes / 8;
  PQBATCH_UNROLL
  for (size_t round = 1; round < kParts; round *= 2) {
    Shorts next[kParts];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kParts / 2; ++i) {
      next[i] = simd::Shuffle<kEven>(v[2 * i], v[2 * i + 1]);
      next[i + kParts / 2] = simd::Shuffle<kOdd>(v[2 * i], v[2 * i + 1]);
    }
    PQBATCH_UNROLL
    for (size_t i = 0; i < kParts; ++i) v[i] = next[i];
  }
}

// Transposes a square of kLanes rows, of which the first `rows_in` are read and the first
// `rows_out` are written.
void Transpose(const int16_t* from, size_t from_stride, size_t rows_in, int16_t* to,
               size_t to_stride, size_t rows_out) {
  constexpr size_t kParts = kLanes / 8;
  Shorts square[8][kParts];
  for (size_t part = 0; part < kParts; ++part) {
    Shorts v[8];
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i) {
      const size_t row = 8 * part + i;
      v[i] = Load<Shorts>(from + (row < rows_in ? row : 0) * from_stride);
    }
    TransposeEight(v);
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i) square[i][part] = v[i];
  }
  for (size_t i = 0; i < 8; ++i) {
    Shorts v[kParts];
    PQBATCH_UNROLL
    for (size_t part = 0; part < kParts; ++part) v[part] = square[i][part];
    TransposeParts(v);
    PQBATCH_UNROLL
    for (size_t part = 0; part < kParts; ++part) {
      if (8 * part + i < rows_out) Store(to + (8 * part + i) * to_stride, v[part]);
    }
  }
}

// Sets the first `length` coefficients of `to`, and clears the rest up to `size`.
void Spread(const Polynomial* from, size_t count, size_t width, size_t length, size_t size,
            int16_t* to) {
  const auto* const rows = reinterpret_cast<const int16_t*>(from);
  if (width == 1) std::memcpy(to, rows, length * sizeof *to);
  for (size_t i = 0; i < length && width > 1; i += kLanes) {
    Transpose(rows + i, kMaxLength, count, to + i * kLanes, kLanes, kLanes);
  }
  std::memset(to + length * width, 0, (size - length) * width * sizeof *to);
}

void Collect(const int16_t* from, size_t count, size_t width, size_t length, Polynomial* to) {
  auto* const rows = reinterpret_cast<int16_t*>(to);
  if (width == 1) std::memcpy(rows, from, length * sizeof *from);
  for (size_t i = 0; i < length && width > 1; i += kLanes) {
    Transpose(from + i * kLanes, kLanes, kLanes, rows + i, kMaxLength, count);
  }
}

// The diagonals on and below the main one are b. Those above it are b's terms as they wrap round.
template <typename Arithmetic, typename V>
void MakeMatrix(const Ring& ring, size_t size, const Polynomial* b, size_t count, size_t width,
                int16_t* t) {
  const size_t n = ring.length;
  int16_t* const lower = t + (size - 1) * width;
  int16_t* const upper = t + (size - n) * width;
  Spread(b, count, width, n, size + (width == 1 ? kLanes : 1), lower);
  std::memset(t, 0, (size - n) * width * sizeof *t);
  std::memcpy(upper, lower + width, (n - 1) * width * sizeof *t);
  if (ring.wrap == Wrap::kCyclic) return;
  // The last of these sums lands on b's first term, which the first has read by then. A vector that
  // runs over adds the zeros after b.
  for (size_t i = 0; i < n * width; i += kShortCount<V>) {
    Store(upper + i, Arithmetic::Settle(Load<V>(upper + i) + Load<V>(lower + i)));
  }
}

// Undoes the factors that the splits have left, and takes the least residues.
template <typename V>
void Finish(int modulus, int toom, int16_t* values, size_t count) {
  const auto each = [&](auto change) __attribute__((always_inline)) {
    for (size_t i = 0; i < count; i += kShortCount<V>)
      Store(values + i, change(Load<V>(values + i)));
  };
  if (modulus == kPrime) {
    // The leaves, each Toom step and this step divide by 2^16.
    constexpr int kPerToom = 65536 % kPrime * 1135 % kPrime;
    static_assert(1135 * kToomFactor % kPrime == 1);
    int factor = (int64_t{1} << 32) % kPrime;
    for (int i = 0; i < toom; ++i) factor = factor * kPerToom % kPrime;
    return each([&](V x) { return Prime::Center(Prime::Scale(x, factor)); });
  }
  const int spare = modulus == 3 ? 3 * toom : 16 - __builtin_ctz(modulus);
  uint32_t factor = 1 << (spare - 3 * toom);
  for (int i = 0; i < toom; ++i) factor *= InverseModulo65536(kToomFactor / 8);
  const auto exact = [&](V x) { return simd::ShiftRightSigned(x * Splat<V>(factor), spare); };
  if (modulus != 3) return each(exact);
  each([&](V x) { return Modular<3>::Settle(exact(x)); });
}

template <typename Arithmetic, typename V>
void Multiply(const Ring& ring, Splits splits, Toeplitz<Arithmetic, V> toeplitz,
              const Products& products, int16_t* scratch) {
  const size_t width = toeplitz.width;
  const size_t size = splits.size();
  int16_t* const in = scratch;
  int16_t* const out = in + size * width;
  int16_t* const t = out + size * width;
  int16_t* const rest = t + 2 * size * toeplitz.matrix_width + 8 * kLanes;
  for (size_t first = 0; first < products.count; first += width) {
    const size_t count = products.count - first < width ? products.count - first : width;
    if (first == 0 || !products.same_b) {
      MakeMatrix<Arithmetic, V>(ring, size, products.b + first, count, toeplitz.matrix_width, t);
    }
    Spread(products.a + first, count, width, ring.length, size, in);
    toeplitz.Multiply(splits, t, in, out, rest);
    Finish<V>(ring.modulus, splits.toom, out, ring.length * width);
    Collect(out, count, width, ring.length, products.out + first);
  }
}

template <bool kSameMatrix>
Leaf WrappingLeafOf(size_t size) {
  if (size == 11) return WrappingLeaf<11, kSameMatrix>;
  if (size == 12) return WrappingLeaf<12, kSameMatrix>;
  if (size == 13) return WrappingLeaf<13, kSameMatrix>;
  if (size == 16) return WrappingLeaf<16, kSameMatrix>;
  __builtin_trap();
}

Leaf LoneLeafOf(size_t size) {
  if (size == 48) return LoneLeaf<Wrapping, 48>;
  if (size == 64) return LoneLeaf<Wrapping, 64>;
  __builtin_trap();
}

void MultiplyInLanes(const Ring& ring, const Products& products, int16_t* scratch) {
  const Splits splits = ring.in_lanes;
  const size_t matrix_width = products.same_b ? 1 : kLanes;
  if (ring.modulus == kPrime) {
    const Leaf leaf =
        products.same_b ? ModularLeaf<Prime, 12, true> : ModularLeaf<Prime, 12, false>;
    return Multiply<Prime, Shorts>(ring, splits, {kLanes, matrix_width, leaf}, products, scratch);
  }
  const Leaf leaf = (products.same_b ? WrappingLeafOf<true> : WrappingLeafOf<false>)(splits.leaf);
  Multiply<Wrapping, Shorts>(ring, splits, {kLanes, matrix_width, leaf}, products, scratch);
}

void MultiplyAlone(const Ring& ring, const Products& products, int16_t* scratch) {
  const Splits splits = ring.alone;
  if (ring.modulus == kPrime) {
    return Multiply<Prime, Narrower>(ring, splits, {1, 1, LoneLeaf<Prime, 48>}, products, scratch);
  }
  Multiply<Wrapping, Narrower>(ring, splits, {1, 1, LoneLeafOf(splits.leaf)}, products, scratch);
}

int16_t InvertScaledIn(const Ring& ring, Polynomial& a) {
  return ring.modulus == 3 ? InvertScaled<3>(ring.length, a) : InvertScaled<kPrime>(ring.length, a);
}

}  // namespace

const Kernels kKernels = {.lanes = kLanes,
                          .multiply_in_lanes = MultiplyInLanes,
                          .multiply_alone = MultiplyAlone,
                          .invert_scaled = InvertScaledIn};

}  // namespace pqbatch::polymul::PQBATCH_TARGET
