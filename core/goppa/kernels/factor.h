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
#include "core/simd/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// With one instruction for a multiply-add, a second split costs more additions than it saves.
inline constexpr int kHankelSplits = simd::kHasTernaryLogic ? 1 : 2;

// An N x N Hankel matrix, as the entries of the small matrices that it splits into.
template <int N, int kSplits = kHankelSplits>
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
  template <typename T>
  PQBATCH_INLINE static constexpr void Split(const T* h, T* entries) {
    if constexpr (kSplits == 0) {
      PQBATCH_UNROLL
      for (int k = 0; k < 2 * N - 1; ++k) entries[k] = h[k];
    } else if constexpr (N % 2 == 1) {
      Inner::Split(h, entries);
      PQBATCH_UNROLL
      for (int k = 0; k < N; ++k) entries[Inner::Entries() + k] = h[N - 1 + k];
    } else {
      T sums[3 * N / 2 - 1] = {};
      PQBATCH_UNROLL
      for (int k = 0; k < 3 * N / 2 - 1; ++k) sums[k] = h[k] ^ h[k + N / 2];
      Half::Split(h + N / 2, entries);
      Half::Split(sums, entries + Half::Entries());
      Half::Split(sums + N / 2, entries + 2 * Half::Entries());
    }
  }

  // Sets `out` to the product, or with kAdd adds it. The entries start at matrix[first].
  template <bool kAdd, typename Matrix, typename V>
  PQBATCH_INLINE static void Multiply(const Matrix& matrix, int first, const V* v, V* out) {
    if constexpr (kSplits == 0) {
      PQBATCH_UNROLL
      for (int k = 0; k < 2 * N - 1; ++k) {
        const V entry = matrix[first + k];
        PQBATCH_UNROLL
        for (int j = 0; j < N; ++j) {
          if (k - j < 0 || k - j >= N) continue;
          out[k - j] = kAdd || j > 0 ? simd::XorAnd(out[k - j], entry, v[j]) : entry & v[j];
        }
      }
    } else if constexpr (N % 2 == 1) {
      static_assert(!kAdd);
      Inner::template Multiply<false>(matrix, first, v, out);
      out[N - 1] = matrix[first + Inner::Entries() + N - 1] & v[N - 1];
      PQBATCH_UNROLL
      for (int k = 0; k < N - 1; ++k) {
        const V entry = matrix[first + Inner::Entries() + k];
        out[k] = simd::XorAnd(out[k], entry, v[N - 1]);
        out[N - 1] = simd::XorAnd(out[N - 1], entry, v[k]);
      }
    } else {
      // (A B; B C) (u; w) is B(u + w) added to both (A + B)u and (B + C)w.
      V sum[N / 2];
      V shared[N / 2];
      PQBATCH_UNROLL
      for (int k = 0; k < N / 2; ++k) sum[k] = v[k] ^ v[N / 2 + k];
      Half::template Multiply<false>(matrix, first, sum, shared);
      PQBATCH_UNROLL
      for (int half = 0; half < 2; ++half) {
        V* const part = out + half * N / 2;
        PQBATCH_UNROLL
        for (int k = 0; k < N / 2; ++k) part[k] = kAdd ? part[k] ^ shared[k] : shared[k];
        Half::template Multiply<true>(matrix, first + (half + 1) * Half::Entries(),
                                      v + half * N / 2, part);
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

template <int M, typename T>
PQBATCH_INLINE constexpr void MakeEntries(const T* coefficients, T* entries) {
  T h[2 * M - 1] = {};
  PQBATCH_UNROLL
  for (int k = 0; k < 2 * M - 1; ++k) {
    h[k] = Feedback<M>(h, k) ^ (k < M ? coefficients[M - 1 - k] : T{});
  }
  Hankel<M>::Split(h, entries);
}

// A secret factor, with its own value in each lane.
template <int M, typename V>
class Factor {
 public:
  [[gnu::noinline]] explicit Factor(const Element<M, V>& value) {
    MakeEntries<M>(value.planes, entries_);
  }
  PQBATCH_INLINE V operator[](int i) const { return entries_[i]; }

 private:
  V entries_[Hankel<M>::Entries()];
};

// A public factor, the same in every lane. Its entries are bits, which index a table of masks.
template <int M, typename V>
class Constant {
 public:
  PQBATCH_INLINE explicit Constant(Gf value)
      : bits_(kEntryBits[value % 128] ^ kEntryBits[128 + value / 128]) {}

  PQBATCH_INLINE V operator[](int i) const {
    const uint64_t pattern = (bits_ >> (i - i % kGroup)) % (1 << kGroup);
    return Load<V>(&kMasks[(8 * pattern + i % kGroup) * simd::kWordCount<V>]);
  }

 private:
  static constexpr int kGroup = 5;  // Bits per look-up.
  static_assert(Hankel<M>::Entries() <= 64);

  // The entries are linear in the value, so its low and its high bits are looked up apart.
  static constexpr auto kEntryBits = [] {
    uint64_t units[M] = {};
    for (int i = 0; i < M; ++i) units[i] = uint64_t{1} << i;
    uint64_t forms[Hankel<M>::Entries()] = {};
    MakeEntries<M>(units, forms);
    std::array<uint64_t, 128 + (1 << M) / 128> table{};
    for (uint64_t i = 0; i < table.size(); ++i) {
      const uint64_t value = i < 128 ? i : (i - 128) * 128;
      for (int k = 0; k < Hankel<M>::Entries(); ++k) {
        table[i] |= static_cast<uint64_t>(__builtin_parityll(forms[k] & value)) << k;
      }
    }
    return table;
  }();

  // Eight vectors per pattern: the i-th is all ones if the pattern has bit i.
  alignas(64) static constexpr auto kMasks = [] {
    std::array<uint64_t, (8 << kGroup) * simd::kWordCount<V>> masks{};
    for (size_t i = 0; i < masks.size(); ++i) {
      const size_t vector = i / simd::kWordCount<V>;
      masks[i] = 0 - ((vector / 8 >> vector % 8) & 1);
    }
    return masks;
  }();

  uint64_t bits_;
};

// `factor` is a Factor or a Constant.
template <typename Matrix, int M, typename V>
PQBATCH_INLINE Element<M, V> Times(const Matrix& factor, const Element<M, V>& v) {
  V h[M];
  Hankel<M>::template Multiply<false>(factor, 0, v.planes, h);
  Element<M, V> product;
  PQBATCH_UNROLL
  for (int k = 0; k < M; ++k) product[M - 1 - k] = h[k] ^ Feedback<M>(h, k);
  return product;
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
