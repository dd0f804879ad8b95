// Schoolbook products of a Toeplitz matrix and a vector of kSize coefficients:
//   out[i] = sign * start[i] + the sum over j of t[i - j + kSize - 1] * in[j].
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/polymul/kernels/arithmetic.h"

namespace pqbatch::polymul::PQBATCH_TARGET {

// `sign` is 1, -1, or 0 with no `start`.
using Leaf = void (*)(const int16_t* t, const int16_t* in, int sign, const int16_t* start,
                      int16_t* out);

inline constexpr size_t kLanes = kShortCount<Shorts>;

// Loads that straddle cache lines make wider vectors no faster for one item.
using Narrower = simd::VectorType<uint16_t, (kLanes < 16 ? kLanes : 16) * 2>::Type;

template <typename V>
PQBATCH_INLINE V At(const int16_t* vectors, size_t i) {
  return Load<V>(vectors + i * kShortCount<V>);
}

template <typename V>
PQBATCH_INLINE V AddSigned(V x, int sign, const int16_t* start, size_t i) {
  if (sign == 0) return x;
  return sign > 0 ? x + At<V>(start, i) : x - At<V>(start, i);
}

// An item in each lane, modulo 2^16. Each diagonal is read once, and meets all the inputs.
template <int kSize, bool kSameMatrix>
void WrappingLeaf(const int16_t* t, const int16_t* in, int sign, const int16_t* start,
                  int16_t* out) {
  Shorts sums[kSize];
  if (sign == 0) {
    PQBATCH_UNROLL
    for (Shorts& sum : sums) sum = Shorts{};
  } else if (sign > 0) {
    PQBATCH_UNROLL
    for (int i = 0; i < kSize; ++i) sums[i] = At<Shorts>(start, i);
  } else {
    PQBATCH_UNROLL
    for (int i = 0; i < kSize; ++i) sums[i] = -At<Shorts>(start, i);
  }
  PQBATCH_UNROLL
  for (int k = 0; k < 2 * kSize - 1; ++k) {
    const Shorts diagonal = Opaque(kSameMatrix ? Splat(t[k]) : At<Shorts>(t, k));
    // With 16 registers, the inputs are better read again than spilled.
    if constexpr (kLanes < 32) asm("" : "+r"(in));
    PQBATCH_UNROLL
    for (int i = 0; i < kSize; ++i) {
      const int j = i + kSize - 1 - k;
      if (j >= 0 && j < kSize) sums[i] = Opaque(sums[i] + diagonal * At<Shorts>(in, j));
    }
  }
  PQBATCH_UNROLL
  for (int i = 0; i < kSize; ++i) Store(out + i * kLanes, sums[i]);
}

// An item in each lane, with sums of 32 bits. One instruction takes two inputs of half the items.
template <typename Arithmetic, int kSize, bool kSameMatrix>
void ModularLeaf(const int16_t* t, const int16_t* in, int sign, const int16_t* start,
                 int16_t* out) {
  using Pairs = PairsOf<Shorts>;
  Shorts inputs[kSize / 2][2];
  PQBATCH_UNROLL
  for (int j = 0; j < kSize; j += 2) {
    inputs[j / 2][0] = Firsts(At<Shorts>(in, j + 1), At<Shorts>(in, j));
    inputs[j / 2][1] = Seconds(At<Shorts>(in, j + 1), At<Shorts>(in, j));
  }
  Shorts diagonals[2 * kSize - 2][2];
  for (int k = 0; k < 2 * kSize - 2 && !kSameMatrix; ++k) {
    diagonals[k][0] = Firsts(At<Shorts>(t, k), At<Shorts>(t, k + 1));
    diagonals[k][1] = Seconds(At<Shorts>(t, k), At<Shorts>(t, k + 1));
  }
  for (int i = 0; i < kSize; ++i) {
    Pairs sums[2] = {};
    PQBATCH_UNROLL
    for (int j = 0; j < kSize; j += 2) {
      const int k = i - j + kSize - 2;
      PQBATCH_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Shorts pair =
            kSameMatrix ? Shorts(Pairs{} + Load<uint32_t>(t + k)) : diagonals[k][half];
        sums[half] += MultiplyPairs(pair, inputs[j / 2][half]);
      }
    }
    const Shorts sum = Arithmetic::template Narrow<Shorts>(sums[0], sums[1]);
    Store(out + i * kLanes, Arithmetic::Settle(AddSigned(sum, sign, start, i)));
  }
}

// One item, with neighbouring outputs in the lanes. Inputs that are a whole vector apart meet the
// same stretches of the diagonals, so they are taken together.
template <typename Arithmetic, int kSize>
void LoneLeaf(const int16_t* t, const int16_t* in, int sign, const int16_t* start, int16_t* out) {
  using Pairs = PairsOf<Narrower>;
  constexpr int kWidth = kShortCount<Narrower>;
  constexpr int kVectors = kSize / kWidth;
  uint32_t swapped[kSize / 2];
  PQBATCH_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    const auto pairs = Pairs(At<Narrower>(in, i));
    Store(swapped + i * kWidth / 2, pairs << 16 | pairs >> 16);
  }
  Pairs sums[kVectors][2] = {};
  _Pragma("GCC unroll 1") for (int first = 0; first < kWidth; first += 2) {
    Narrower inputs[kVectors];
    PQBATCH_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      inputs[j] = Narrower(Pairs{} + swapped[(j * kWidth + first) / 2]);
    }
    PQBATCH_UNROLL
    for (int step = 0; step < 2 * (2 * kVectors - 1); ++step) {
      const int distance = step / 2 - kVectors + 1;
      const int half = step % 2;
      const Narrower stretch =
          Opaque(Load<Narrower>(t + (distance * kWidth + half - first + kSize - 2)));
      PQBATCH_UNROLL
      for (int j = 0; j < kVectors; ++j) {
        const int i = j + distance;
        if (i < 0 || i >= kVectors) continue;
        sums[i][half] = Opaque(sums[i][half] + MultiplyPairs(stretch, inputs[j]));
      }
    }
  }
  PQBATCH_UNROLL
  for (int i = 0; i < kVectors; ++i) {
    const Narrower sum = Arithmetic::template Narrow<Narrower>(sums[i][0], sums[i][1]);
    Store(out + i * kWidth, Arithmetic::Settle(AddSigned(sum, sign, start, i)));
  }
}

}  // namespace pqbatch::polymul::PQBATCH_TARGET
