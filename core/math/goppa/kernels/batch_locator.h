// Berlekamp-Massey with one sequence per lane.
//
// Step N has the connection polynomial C of length L, and D, an earlier C times a power of x. With
// the discrepancy d, and b the one that D had, it adds (d / b) D to C. If d is not zero and 2L <=
// N, L becomes N + 1 - L and the old C becomes D. Terms past x^t are dropped: they matter only once
// L > t, and L never falls.
#pragma once

#include <cstddef>

#include "core/math/goppa/kernels/factor.h"
#include "core/math/goppa/kernels/field.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// N - 2L in each lane, in two's complement.
template <typename V>
class Slack {
 public:
  V NotNegative() const { return ~bits_[kBits - 1]; }

  V IsZero() const {
    V any{};
    for (const V& bit : bits_) any |= bit;
    return ~any;
  }

  // Where L grows, the slack becomes its complement; elsewhere it rises by one.
  void Step(V grows) {
    V carry = ~V{};
    for (V& bit : bits_) {
      const V old = bit;
      bit ^= grows | carry;
      carry &= old;
    }
  }

 private:
  static constexpr int kBits = 10;
  static_assert(2 * kMaxErrorWeight < 1 << (kBits - 1));
  V bits_[kBits] = {};
};

template <int M, typename V>
[[gnu::noinline]] void UpdateTerm(const Factor<M, V>& factor, const V& grows, Element<M, V>& c,
                                  Element<M, V>& d) {
  const Element<M, V> product = factor.Times(d);
  const V mask = grows;
  PQBATCH_UNROLL
  for (int i = 0; i < M; ++i) {
    const V old = c[i];
    c[i] = old ^ product[i];
    d[i] = simd::Blend(mask, old, d[i]);
  }
}

template <int M, typename V>
[[gnu::noinline]] void AddProducts(const Element<M, V>* a, const Element<M, V>* b, size_t count,
                                   ProductSum<M, V>& sum) {
  sum.Add(a, b, count);
}

// Sets connection[0 .. t] from the 2t syndromes in reverse order. Returns ones in the lanes where
// L = t. `history` is room for 2t + 2 elements.
template <int M, typename V>
V FindConnection(const Element<M, V>* reversed, size_t t, Element<M, V>* connection,
                 Element<M, V>* history) {
  using E = Element<M, V>;
  // The next discrepancy is summed block by block, while the new terms are in the cache.
  constexpr size_t kBlock = 16;
  const E one = E::OneIn(~V{});
  for (size_t i = 0; i <= t; ++i) Copy(E::OneIn(i == 0 ? ~V{} : V{}), connection[i]);
  E* earlier = history + 2 * t;  // D. Moving the pointer down multiplies it by x.
  Copy(one, earlier[1]);
  E discrepancy = reversed[2 * t - 1];
  E inverse = one;  // 1 / b.
  Slack<V> slack;

  for (size_t step = 0; step < 2 * t; ++step, --earlier) {
    const V grows = NonzeroLanes(discrepancy) & slack.NotNegative();
    slack.Step(grows);
    E scale;
    Multiply(discrepancy, inverse, scale);
    const Factor<M, V> factor(scale);
    Invert(discrepancy, discrepancy);
    Blend(grows, discrepancy, inverse, inverse);

    const size_t terms = step < t ? step + 1 : t;
    const size_t steps_left = 2 * t - 1 - step;  // reversed[steps_left - 1] is the next syndrome.
    ProductSum<M, V> sum;
    for (size_t first = 1; first <= terms; first += kBlock) {
      const size_t count = terms + 1 - first < kBlock ? terms + 1 - first : kBlock;
      for (size_t i = first; i < first + count; ++i) {
        UpdateTerm(factor, grows, connection[i], earlier[i]);
      }
      if (steps_left > 0) {
        AddProducts(connection + first, reversed + (steps_left - 1 + first), count, sum);
      }
    }
    Copy(E::OneIn(grows), earlier[0]);
    if (steps_left > 0) {
      sum.Finish(discrepancy);
      Copy(discrepancy + reversed[steps_left - 1], discrepancy);
    }
  }
  return slack.IsZero();
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
