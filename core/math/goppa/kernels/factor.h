// Multiplying many elements by one factor.
//
// Let h_k(x) be the top coefficient of x * z^k. Then h_k(c * v) is the sum of h_(k+j)(c) * v_j: a
// Hankel matrix, made of 2M - 1 values that depend on c alone, times the planes of v. Such a
// product splits into three of half the size, as in Karatsuba's method; it needs no reduction; and
// a few additions turn h_0 .. h_(M-1) back into coefficients.
#pragma once

#include "core/math/goppa/kernels/field.h"
#include "core/simd/kernels/lanes.h"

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

}  // namespace pqbatch::goppa::PQBATCH_TARGET
