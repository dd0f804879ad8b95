// The roots of one polynomial per lane, by the additive FFT of fft_plan.h.
#pragma once

#include <bit>
#include <cstddef>

#include "core/goppa/fft_plan.h"
#include "core/goppa/kernels/factor.h"
#include "core/goppa/kernels/field.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

template <int M, typename V>
class BatchRoots {
 public:
  using E = Element<M, V>;

  // Sets roots[p] to ones in the lanes whose polynomial vanishes at point p. Overwrites the
  // degree + 1 coefficients, where degree >= 2. `coset` is room for `degree` elements.
  static void Find(E* f, size_t degree, E* coset, V* roots) {
    const BatchFftPlan& plan = BatchFftPlanFor(M);
    const E zero = E::OneIn(V{});
    ToSubspaceBasis(
        plan.divisor, degree + 1, [&](size_t i, Gf c) { MultiplyAdd(c, f[i], zero, f[i]); },
        [&](size_t i, size_t k, Gf c) { MultiplyAdd(c, f[k], f[i], f[i]); });

    // One coset at a time, so that the work stays in the cache.
    const size_t levels = std::bit_width(degree) - 1;
    const size_t size = size_t{1} << levels;
    for (size_t point = 0; point < size_t{1} << M; point += size) {
      for (size_t i = 0; i < size; ++i) {
        if (size + i <= degree) {
          MultiplyAdd(plan.twiddles[levels][point >> levels], f[size + i], f[i], coset[i]);
        } else {
          Copy(f[i], coset[i]);
        }
      }
      Transform(plan, levels - 1, point, coset, roots);
    }
  }

 private:
  [[gnu::noinline]] static void MultiplyAdd(Gf c, const E& factor, const E& addend, E& out) {
    Copy(Times(Constant<M, V>(c), factor) + addend, out);
  }

  [[gnu::noinline]] static void Butterfly(Constant<M, V> c, E& low, E& high) {
    const E product = Times(c, high);
    PQBATCH_UNROLL
    for (int i = 0; i < M; ++i) {
      const V sum = low[i] ^ product[i];
      low[i] = sum;
      high[i] ^= sum;
    }
  }

  [[gnu::noinline]] static void LastButterfly(Constant<M, V> c, const E* pair, V* roots) {
    const E value = Times(c, pair[1]) + pair[0];
    const V first = NonzeroLanes(value);
    const V second = NonzeroLanes(value + pair[1]);
    roots[0] = ~first;
    roots[1] = ~second;
  }

  // Finishes the 2^(level + 1) points from `point` on, depth first.
  static void Transform(const BatchFftPlan& plan, size_t level, size_t point, E* f, V* roots) {
    const Constant<M, V> twiddle(plan.twiddles[level][point >> level]);
    if (level == 0) return LastButterfly(twiddle, f, roots + point);
    const size_t half = size_t{1} << level;
    for (size_t i = 0; i < half; ++i) Butterfly(twiddle, f[i], f[half + i]);
    Transform(plan, level - 1, point, f, roots);
    Transform(plan, level - 1, point + half, f + half, roots);
  }
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
