// The additive FFT of one polynomial of degree under 256, and its transpose. See SingleFftPlan.
#pragma once

#include <cstddef>

#include "core/math/goppa/fft_plan.h"
#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/single_lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

template <int M>
class SingleFft {
 public:
  using E = Element<M, Words4>;
  static constexpr int kVectorBits = M - 8;
  static constexpr size_t kVectors = size_t{1} << kVectorBits;

  // For `count` coefficients, or sums: at most 256.
  explicit SingleFft(size_t count) : plan_(SingleFftPlanFor(M)), count_(count) {}

  // Sets lane i of values[v] to the polynomial's value at point 256v + i. Lane i of `polynomial` is
  // its coefficient of x^i, and is zero from `count` on.
  void Evaluate(const E& polynomial, E* values) const {
    Copy(polynomial, values[0]);
    for (int level = 0; size_t{1} << level < count_; ++level) {
      Multiply(LoadElement<M>(plan_.twists[level]), values[0], values[0]);
      Expand<false>(level, values[0]);
    }
    for (int bit = 0; bit < kVectorBits; ++bit) {
      const size_t half = size_t{1} << bit;
      for (size_t v = 0; v < half; ++v) {
        Copy(values[v], values[v + half]);
        ExchangeLanes(bit, values[v], values[v + half]);
      }
    }
    for (int level = 7; level >= kVectorBits; --level) {
      const E twiddle = LoadElement<M>(plan_.lane_twiddles[level]);
      for (size_t v = 0; v < kPairs; ++v) {
        ExchangeLanes(level, values[v], values[v + kPairs]);
        if (InUse(level, v)) AddProduct(twiddle, values[v + kPairs], values[v]);
        Add(values[v], values[v + kPairs]);
      }
    }
    for (size_t v = 0; v < kPairs; ++v) ExchangeLanes(7, values[v], values[v + kPairs]);
    for (size_t half = kPairs; half > 0; half /= 2) {
      for (size_t start = 0; start < kVectors; start += 2 * half) {
        const E twiddle = LoadElement<M>(plan_.twiddles[start + half]);
        for (size_t v = start; v < start + half; ++v) {
          AddProduct(twiddle, values[v + half], values[v]);
          Add(values[v], values[v + half]);
        }
      }
    }
  }

  // The transpose: each of those steps transposed, in reverse order. Sets lane j < count of `sums`
  // to the sum of a^j times the value at a, over all points a. It overwrites `values`.
  void PowerSums(E* values, E& sums) const {
    for (size_t half = 1; half <= kPairs; half *= 2) {
      for (size_t start = 0; start < kVectors; start += 2 * half) {
        const E twiddle = LoadElement<M>(plan_.twiddles[start + half]);
        for (size_t v = start; v < start + half; ++v) {
          Add(values[v + half], values[v]);
          AddProduct(twiddle, values[v], values[v + half]);
        }
      }
    }
    for (size_t v = 0; v < kPairs; ++v) ExchangeLanes(7, values[v], values[v + kPairs]);
    for (int level = kVectorBits; level <= 7; ++level) {
      const E twiddle = LoadElement<M>(plan_.lane_twiddles[level]);
      for (size_t v = 0; v < kPairs; ++v) {
        Add(values[v + kPairs], values[v]);
        if (InUse(level, v)) AddProduct(twiddle, values[v], values[v + kPairs]);
        ExchangeLanes(level, values[v], values[v + kPairs]);
      }
    }
    for (int bit = kVectorBits - 1; bit >= 0; --bit) {
      const size_t half = size_t{1} << bit;
      for (size_t v = 0; v < half; ++v) {
        ExchangeLanes(bit, values[v], values[v + half]);
        Add(values[v + half], values[v]);
      }
    }
    Copy(values[0], sums);
    for (int level = 7; level >= 0; --level) {
      if (size_t{1} << level >= count_) continue;
      Expand<true>(level, sums);
      Multiply(LoadElement<M>(plan_.twists[level]), sums, sums);
    }
  }

 private:
  static constexpr size_t kPairs = kVectors / 2;

  // Whether the upper member of pair v holds any of the first `count` coefficients at this level.
  bool InUse(int level, size_t v) const { return (size_t{1} << level) + v < count_; }

  PQBATCH_INLINE static void Add(const E& term, E& to) { Copy(to + term, to); }

  [[gnu::noinline]] static void AddProduct(const E& a, const E& b, E& to) {
    ProductSum<M, Words4> sum;
    sum.Add(&a, &b, 1);
    E product;
    sum.Finish(product);
    Add(product, to);
  }

  // Takes lane i as the coefficient of s^(i >> level) in one of 2^level polynomials, and rewrites
  // each in powers of s^2 + s. As (s^2 + s)^k = s^2k + s^k for k a power of two, dividing a block
  // by it adds the last quarter to the third, and then the third to the second.
  template <bool kTransposed>
  [[gnu::noinline]] static void Expand(int level, E& element) {
    PQBATCH_UNROLL
    for (int i = 0; i < 7; ++i) {
      const int bit = kTransposed ? i : 6 - i;  // A quarter has 2^bit lanes.
      if (bit < level) continue;
      const Words4 second = LowerLanes(bit + 1) & ~LowerLanes(bit);
      const Words4 third = ~LowerLanes(bit + 1) & LowerLanes(bit);
      for (Words4& v : element.planes) {
        if constexpr (kTransposed) {
          v ^= QuarterUp(v & second, bit);
          v ^= QuarterUp(v & third, bit);
        } else {
          v = simd::XorAnd(v, QuarterDown(v, bit), third);
          v = simd::XorAnd(v, QuarterDown(v, bit), second);
        }
      }
    }
  }

  // Move by 2^bit lanes. What leaves a block of four times as many may be lost.
  PQBATCH_INLINE static Words4 QuarterDown(Words4 v, int bit) {
    const Words4 next = __builtin_shufflevector(v, v, 1, 2, 3, 0);
    if (bit == 6) return next;
    return bit == 5 ? (v >> 32) | (next << 32) : v >> (1 << bit);
  }
  PQBATCH_INLINE static Words4 QuarterUp(Words4 v, int bit) {
    const Words4 previous = __builtin_shufflevector(v, v, 3, 0, 1, 2);
    if (bit == 6) return previous;
    return bit == 5 ? (v << 32) | (previous >> 32) : v << (1 << bit);
  }

  const SingleFftPlan& plan_;
  size_t count_;
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
