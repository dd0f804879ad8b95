// Bitsliced arithmetic in GF(2^M): an Element holds one field element per lane. All of it takes
// the same time for any values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/math/goppa/params.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

using simd::Words4;

template <int M, typename V>
struct Element {
  V planes[M];  // planes[i] has the coefficients of z^i.

  PQBATCH_INLINE V& operator[](int i) { return planes[i]; }
  PQBATCH_INLINE const V& operator[](int i) const { return planes[i]; }

  PQBATCH_INLINE friend Element operator+(const Element& a, const Element& b) {
    Element sum;
    PQBATCH_UNROLL
    for (int i = 0; i < M; ++i) sum[i] = a[i] ^ b[i];
    return sum;
  }

  // One in the lanes of `mask`, and zero in the others.
  PQBATCH_INLINE static Element OneIn(V mask) {
    Element element;
    PQBATCH_UNROLL
    for (int i = 0; i < M; ++i) element[i] = i == 0 ? mask : V{};
    return element;
  }

  // `value`, which may be secret, in every lane.
  PQBATCH_INLINE static Element All(uint32_t value) {
    Element element;
    PQBATCH_UNROLL
    for (int i = 0; i < M; ++i) element[i] = simd::Broadcast<V>(MaskFromBit(value >> i));
    return element;
  }
};

// Assignment by whole vectors. A compiler copies a struct in narrower pieces, which stall the loads
// that follow.
template <int M, typename V>
PQBATCH_INLINE void Copy(const Element<M, V>& from, Element<M, V>& to) {
  PQBATCH_UNROLL
  for (int i = 0; i < M; ++i) to[i] = from[i];
}

// values[i] in lane i for i < count, and zero in the other lanes.
template <int M, typename V, typename Value>
void Slice(const Value* values, size_t count, Element<M, V>& out) {
  for (size_t word = 0; word < simd::kWordCount<V>; ++word) {
    uint64_t planes[M] = {};
    for (size_t i = 64 * word; i < count && i < 64 * (word + 1); ++i) {
      PQBATCH_UNROLL
      for (int b = 0; b < M; ++b) planes[b] |= uint64_t{(values[i] >> b) & 1U} << i % 64;
    }
    for (int b = 0; b < M; ++b) out[b][word] = planes[b];
  }
}

template <int M, typename V>
PQBATCH_INLINE uint32_t Lane(const Element<M, V>& element, size_t lane) {
  uint32_t value = 0;
  PQBATCH_UNROLL
  for (int b = 0; b < M; ++b) value |= ((element[b][lane / 64] >> lane % 64) & 1) << b;
  return value;
}

// Ones in the lanes whose element is not zero.
template <int M, typename V>
PQBATCH_INLINE V NonzeroLanes(const Element<M, V>& element) {
  V any = element[0];
  PQBATCH_UNROLL
  for (int i = 1; i < M; ++i) any |= element[i];
  return any;
}

// `out` may be either input.
template <int M, typename V>
PQBATCH_INLINE void Blend(V mask, const Element<M, V>& if_set, const Element<M, V>& if_clear,
                          Element<M, V>& out) {
  PQBATCH_UNROLL
  for (int i = 0; i < M; ++i) out[i] = simd::Blend(mask, if_set[i], if_clear[i]);
}

template <int M>
constexpr bool HasTerm(int exponent) {
  return (FieldPolynomial(M) >> exponent) & 1;
}

// Reduces a product of polynomials in z, which it overwrites.
template <int M, typename V>
PQBATCH_INLINE void Reduce(V (&product)[2 * M - 1], Element<M, V>& out) {
  PQBATCH_UNROLL
  for (int i = 2 * M - 2; i >= M; --i) {
    PQBATCH_UNROLL
    for (int term = 0; term < M; ++term) {
      if (HasTerm<M>(term)) product[i - M + term] ^= product[i];
    }
  }
  PQBATCH_UNROLL
  for (int i = 0; i < M; ++i) out[i] = product[i];
}

// A sum of products. Each factor is cut into parts and multiplied by Karatsuba's method; the
// products of parts are summed as they are, and put together and reduced once, at the end.
template <int M, typename V>
class ProductSum {
 public:
  PQBATCH_INLINE ProductSum() {
    ForEachPair([&]<int P, int Q>() __attribute__((always_inline)) {
      constexpr int kTerms = 2 * Size(Q) - 1;
      PQBATCH_UNROLL
      for (int k = 0; k < kTerms; ++k) sums_[P][Q][k] = V{};
    });
  }

  // Adds a[i] * b[i] for i < count. It reads them several times, so they should fit the cache.
  PQBATCH_INLINE void Add(const Element<M, V>* a, const Element<M, V>* b, size_t count) {
    ForEachPair([&]<int P, int Q>() __attribute__((always_inline)) { AddPair<P, Q>(a, b, count); });
  }

  PQBATCH_INLINE void Finish(Element<M, V>& out) const {
    V product[2 * M - 1];
    PQBATCH_UNROLL
    for (int k = 0; k < 2 * M - 1; ++k) product[k] = V{};
    ForEachPair([&]<int P, int Q>() __attribute__((always_inline)) {
      constexpr int kTerms = Size(P) + Size(Q) - 1;  // The rest of a sum's terms cancel.
      PQBATCH_UNROLL
      for (int k = 0; k < kTerms; ++k) {
        V term = sums_[P][Q][k];
        if (P != Q) term ^= sums_[Q][Q][k];
        if (P != Q && k < 2 * Size(P) - 1) term ^= sums_[P][P][k];
        product[(P + Q) * kPartSize + k] ^= term;
      }
    });
    Reduce(product, out);
  }

 private:
  // The most planes per part for which a product's sums stay in the registers: 32 or 16.
  static constexpr int kParts = simd::kHasTernaryLogic ? 2 : 3;
  static constexpr int kPartSize = M / kParts;
  static constexpr int Size(int part) { return kPartSize + (part == kParts - 1 ? M % kParts : 0); }

  template <int P = 0, int Q = 0, typename Function>
  PQBATCH_INLINE static void ForEachPair(Function function) {
    function.template operator()<P, Q>();
    if constexpr (P < Q) {
      ForEachPair<P + 1, Q>(function);
    } else if constexpr (Q + 1 < kParts) {
      ForEachPair<0, Q + 1>(function);
    }
  }

  // Plane k of part Q, or of the sum of parts P and Q.
  template <int P, int Q>
  PQBATCH_INLINE static V Operand(const Element<M, V>& element, int k) {
    const V plane = element[Q * kPartSize + k];
    return P != Q && k < Size(P) ? plane ^ element[P * kPartSize + k] : plane;
  }

  template <int P, int Q>
  PQBATCH_INLINE void AddPair(const Element<M, V>* a, const Element<M, V>* b, size_t count) {
    constexpr int kSize = Size(Q);
    V sum[2 * kSize - 1];
    PQBATCH_UNROLL
    for (int k = 0; k < 2 * kSize - 1; ++k) sum[k] = sums_[P][Q][k];
    for (size_t i = 0; i < count; ++i) {
      V x[kSize];
      PQBATCH_UNROLL
      for (int k = 0; k < kSize; ++k) x[k] = Operand<P, Q>(a[i], k);
      PQBATCH_UNROLL
      for (int j = 0; j < kSize; ++j) {
        const V y = Operand<P, Q>(b[i], j);
        PQBATCH_UNROLL
        for (int k = 0; k < kSize; ++k) sum[j + k] = simd::XorAnd(sum[j + k], x[k], y);
      }
    }
    PQBATCH_UNROLL
    for (int k = 0; k < 2 * kSize - 1; ++k) sums_[P][Q][k] = sum[k];
  }

  V sums_[kParts][kParts][2 * (kPartSize + M % kParts) - 1];  // Only [P][Q] with P <= Q.
};

// In these, `out` may be an input.

template <int M, typename V>
[[gnu::noinline]] void Multiply(const Element<M, V>& a, const Element<M, V>& b,
                                Element<M, V>& out) {
  ProductSum<M, V> sum;
  sum.Add(&a, &b, 1);
  sum.Finish(out);
}

// a^(2^times), for times >= 1.
template <int M, typename V>
[[gnu::noinline]] void Square(const Element<M, V>& a, int times, Element<M, V>& out) {
  Element<M, V> power;
  Copy(a, power);
  for (; times > 0; --times) {
    V square[2 * M - 1];
    PQBATCH_UNROLL
    for (int i = 0; i < 2 * M - 1; ++i) square[i] = i % 2 == 0 ? power[i / 2] : V{};
    Reduce(square, power);
  }
  Copy(power, out);
}

// a^(2^kOnes - 1), by Itoh and Tsujii's chain. Here `out` may not be `a`.
template <int kOnes, int M, typename V>
PQBATCH_INLINE void PowerOfOnes(const Element<M, V>& a, Element<M, V>& out) {
  if constexpr (kOnes == 1) {
    Copy(a, out);
  } else {
    constexpr int kShift = kOnes % 2 == 0 ? kOnes / 2 : 1;
    PowerOfOnes<kOnes - kShift>(a, out);
    Element<M, V> shifted;
    Square(out, kShift, shifted);
    Multiply(shifted, kOnes % 2 == 0 ? out : a, out);
  }
}

// Zero for zero.
template <int M, typename V>
[[gnu::noinline]] void Invert(const Element<M, V>& a, Element<M, V>& out) {
  Element<M, V> power;
  PowerOfOnes<M - 1>(a, power);
  Square(power, 1, out);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
