// Multiplying many elements by one factor, or by a public constant.
//
// Let h_k(x) be the top coefficient of x * z^k. Then h_k(c * v) is the sum of h_(k+j)(c) * v_j: a
// Hankel matrix, made of 2M - 1 values that depend on c alone, times the planes of v. Such a
// product splits into three of half the size, as in Karatsuba's method; it needs no reduction; and
// a few additions turn h_0 .. h_(M-1) back into coefficients.
#pragma once

#include <array>
#include <cstdint>

#include "core/goppa/kernels/field.h"
#include "core/goppa/kernels/public_index.h"
#include "core/simd/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// An N x N Hankel matrix, as the entries of the small matrices that it splits into.
template <int N, int kSplits = 2>
struct Hankel {
  using Half = Hankel<N / 2, kSplits - 1>;
  using Inner = Hankel<N - 1, kSplits>;  // An odd size first sheds its last row and column.

  static constexpr int Entries() {
    if constexpr (kSplits == 0) {
      return 2 * N - 1;
    } else if constexpr (N % 2 == 1) {
      return Inner::Entries() + N;
    } else {
      return 3 * Half::Entries();
    }
  }

  // From the 2N - 1 values h to the entries.
  template <typename V>
  PQBATCH_INLINE static void Split(const V* h, V* entries) {
    if constexpr (kSplits == 0) {
      PQBATCH_UNROLL
      for (int k = 0; k < 2 * N - 1; ++k) entries[k] = h[k];
    } else if constexpr (N % 2 == 1) {
      Inner::Split(h, entries);
      PQBATCH_UNROLL
      for (int k = 0; k < N; ++k) entries[Inner::Entries() + k] = h[N - 1 + k];
    } else {
      V sums[3 * N / 2 - 1];
      PQBATCH_UNROLL
      for (int k = 0; k < 3 * N / 2 - 1; ++k) sums[k] = h[k] ^ h[k + N / 2];
      Half::Split(h + N / 2, entries);
      Half::Split(sums, entries + Half::Entries());
      Half::Split(sums + N / 2, entries + 2 * Half::Entries());
    }
  }

  // Sets `out` to the product, or with kAdd adds it.
  template <bool kAdd, typename V>
  PQBATCH_INLINE static void Multiply(const V* entries, const V* v, V* out) {
    if constexpr (kSplits == 0) {
      PQBATCH_UNROLL
      for (int k = 0; k < 2 * N - 1; ++k) {
        const V entry = entries[k];
        PQBATCH_UNROLL
        for (int j = 0; j < N; ++j) {
          if (k - j < 0 || k - j >= N) continue;
          out[k - j] = kAdd || j > 0 ? simd::XorAnd(out[k - j], entry, v[j]) : entry & v[j];
        }
      }
    } else if constexpr (N % 2 == 1) {
      static_assert(!kAdd);
      Inner::template Multiply<false>(entries, v, out);
      out[N - 1] = entries[Inner::Entries() + N - 1] & v[N - 1];
      PQBATCH_UNROLL
      for (int k = 0; k < N - 1; ++k) {
        const V entry = entries[Inner::Entries() + k];
        out[k] = simd::XorAnd(out[k], entry, v[N - 1]);
        out[N - 1] = simd::XorAnd(out[N - 1], entry, v[k]);
      }
    } else {
      // (A B; B C) (u; w) is B(u + w) added to both (A + B)u and (B + C)w.
      V sum[N / 2];
      V shared[N / 2];
      PQBATCH_UNROLL
      for (int k = 0; k < N / 2; ++k) sum[k] = v[k] ^ v[N / 2 + k];
      Half::template Multiply<false>(entries, sum, shared);
      PQBATCH_UNROLL
      for (int half = 0; half < 2; ++half) {
        V* const part = out + half * N / 2;
        PQBATCH_UNROLL
        for (int k = 0; k < N / 2; ++k) part[k] = kAdd ? part[k] ^ shared[k] : shared[k];
        Half::template Multiply<true>(entries + (half + 1) * Half::Entries(), v + half * N / 2,
                                      part);
      }
    }
  }
};

// h_k plus coefficient M - 1 - k, from the values of h before it: the field's recurrence.
template <int M, typename T>
PQBATCH_INLINE constexpr T Feedback(const T* h, int k) {
  T sum{};
  PQBATCH_UNROLL
  for (int term = 0; term < M; ++term) {
    if (HasTerm<M>(term) && k >= M - term) sum ^= h[k - (M - term)];
  }
  return sum;
}

// h_0 .. h_(2M-2) of the element with these coefficients.
template <int M, typename T>
PQBATCH_INLINE constexpr void Extend(const T* coefficients, T* h) {
  PQBATCH_UNROLL
  for (int k = 0; k < 2 * M - 1; ++k) {
    h[k] = Feedback<M>(h, k) ^ (k < M ? coefficients[M - 1 - k] : T{});
  }
}

template <int M, typename V>
PQBATCH_INLINE Element<M, V> ToCoefficients(const V (&h)[M]) {
  Element<M, V> element;
  PQBATCH_UNROLL
  for (int k = 0; k < M; ++k) element[M - 1 - k] = h[k] ^ Feedback<M>(h, k);
  return element;
}

// A secret factor, with its own value in each lane.
template <int M, typename V>
class Factor {
 public:
  [[gnu::noinline]] explicit Factor(const Element<M, V>& value) {
    V h[2 * M - 1];
    Extend<M>(value.planes, h);
    Hankel<M>::Split(h, entries_);
  }

  PQBATCH_INLINE Element<M, V> Times(const Element<M, V>& v) const {
    V h[M];
    Hankel<M>::template Multiply<false>(entries_, v.planes, h);
    return ToCoefficients(h);
  }

 private:
  V entries_[Hankel<M>::Entries()];
};

// Multiplies an element by public constants. Their matrices are public bits, so three bits of a row
// at a time may index a table of the sums of three secret planes.
template <int M, typename V>
class PlaneSums {
 public:
  PlaneSums() {
    for (int first = 0; first < M; first += kGroup) tables_[Start(first)] = V{};
  }

  PQBATCH_INLINE void Set(const Element<M, V>& v) {
    PQBATCH_UNROLL
    for (int first = 0; first < M; first += kGroup) {
      V sums[1 << kGroup];
      const int count = 1 << Width(first);
      PQBATCH_UNROLL
      for (int i = 1; i < count; ++i) {
        const V plane = v[first + __builtin_ctz(i)];
        sums[i] = (i & (i - 1)) == 0 ? plane : sums[i & (i - 1)] ^ sums[i & -i];
        tables_[Start(first) + i] = sums[i];
      }
    }
  }

  PQBATCH_INLINE V Plane(int i) const { return tables_[Start(i) + (1 << i % kGroup)]; }

  // The values h of a constant, as bits.
  PQBATCH_INLINE static uint32_t MatrixOf(Gf constant) {
    return kMatrices[constant % 128] ^ kMatrices[128 + constant / 128];
  }

  PQBATCH_INLINE Element<M, V> Times(uint32_t matrix) const {
    V h[M];
    PQBATCH_UNROLL
    for (int k = 0; k < 2 * M - 1; ++k) {
      PQBATCH_UNROLL
      for (int first = 0; first < M; first += kGroup) {
        const int row = k - first;
        if (row < 0 || row >= M) continue;
        const V sum = (&PickByBits(tables_, matrix, k, Width(first)))[Start(first)];
        h[row] = first == 0 ? sum : h[row] ^ sum;
      }
    }
    return ToCoefficients(h);
  }

 private:
  static constexpr int kGroup = 3;
  static constexpr int Start(int plane) { return plane / kGroup << kGroup; }  // Of its table.
  static constexpr int Width(int first) { return M - first < kGroup ? M - first : kGroup; }

  // The matrix is linear in the constant, so its low and its high bits are looked up apart.
  static constexpr auto kMatrices = [] {
    std::array<uint32_t, 128 + (1 << M) / 128> matrices{};
    for (uint32_t i = 0; i < matrices.size(); ++i) {
      uint32_t coefficients[M] = {};
      uint32_t h[2 * M - 1] = {};
      for (int b = 0; b < M; ++b) coefficients[b] = ((i < 128 ? i : (i - 128) * 128) >> b) & 1;
      Extend<M>(coefficients, h);
      for (int k = 0; k < 2 * M - 1; ++k) matrices[i] |= h[k] << k;
    }
    return matrices;
  }();

  V tables_[DivideRoundingUp(M, kGroup) << kGroup];
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
