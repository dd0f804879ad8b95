// The product of a Toeplitz matrix and a vector, by Toom's and Karatsuba's splits.
//
// Multiplying by b in a ring is such a matrix: its entry (i, j) is t[i - j + n - 1]. Cut into
// blocks, it is a Toeplitz matrix of Toeplitz matrices, whose diagonals T0, T1, ... overlap in t:
//
//   out0   | T1 T0 | in0         P = T1 (in0 - in1)         t  |------ T0 ------|
//   out1 = | T2 T1 | in1      out0 = (T0 + T1) in1 + P                  |------ T1 ------|
//                             out1 = (T1 + T2) in0 - P                           |------ T2 ------|
//
// These are the usual formulas, transposed. The costly interpolation then falls on the matrix,
// which is narrow if all items share it; and there is no product of double length to reduce.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/polymul/kernels/arithmetic.h"
#include "core/math/polymul/kernels/kernels.h"
#include "core/math/polymul/kernels/leaves.h"

namespace pqbatch::polymul::PQBATCH_TARGET {

// Each Toom step multiplies the result by this, and so divides by nothing.
inline constexpr int kToomFactor = 360;

// A coefficient is `width` numbers side by side, one for each item. All but the leaves' work is the
// same for each number, so one code serves any width. Every number that is stored is settled.
template <typename Arithmetic, typename V>
struct Toeplitz {
  size_t width;
  size_t matrix_width;  // 1 or `width`.
  Leaf leaf;

  // Reads up to a vector past the end of `t`. `out` overlaps nothing.
  void Multiply(Splits splits, const int16_t* t, const int16_t* in, int16_t* out,
                int16_t* scratch) const {
    if (splits.toom > 0)
      return Toom({splits.toom - 1, splits.karatsuba, splits.leaf}, t, in, out, scratch);
    if (splits.karatsuba == 0) return leaf(t, in, 0, nullptr, out);
    Karatsuba({0, splits.karatsuba - 1, splits.leaf}, t, in, out, scratch);
  }

 private:
  static constexpr size_t kStep = kShortCount<V>;

  PQBATCH_INLINE static int16_t* Take(int16_t*& scratch, size_t count) {
    int16_t* const taken = scratch;
    scratch += (count + kStep - 1) / kStep * kStep;
    return taken;
  }
  PQBATCH_INLINE static V Get(const int16_t* from) { return Load<V>(from); }
  PQBATCH_INLINE static void Put(int16_t* to, V x) { Store(to, Arithmetic::Settle(x)); }

  void Karatsuba(Splits half, const int16_t* t, const int16_t* in, int16_t* out,
                 int16_t* scratch) const {
    const size_t m = half.size() * width;
    const size_t tm = half.size() * matrix_width;
    int16_t* const difference = Take(scratch, m);
    int16_t* const p = Take(scratch, m);
    int16_t* const sums = Take(scratch, 3 * tm);
    for (size_t i = 0; i < 3 * tm; i += kStep) Put(sums + i, Get(t + i) + Get(t + tm + i));
    for (size_t i = 0; i < m; i += kStep) Put(difference + i, Get(in + i) - Get(in + m + i));
    if (half.karatsuba == 0) {
      leaf(t + tm, difference, 0, nullptr, p);
      leaf(sums, in + m, 1, p, out);
      leaf(sums + tm, in, -1, p, out + m);
      return;
    }
    Multiply(half, t + tm, difference, p, scratch);
    Multiply(half, sums, in + m, out, scratch);
    Multiply(half, sums + tm, in, out + m, scratch);
    for (size_t i = 0; i < m; i += kStep) {
      const V shared = Get(p + i);
      Put(out + i, Get(out + i) + shared);
      Put(out + m + i, Get(out + m + i) - shared);
    }
  }

  // Seven products of a quarter the size, at the points 0, 1, -1, 2, -2, 1/2 and infinity.
  void Toom(Splits quarter, const int16_t* t, const int16_t* in, int16_t* out,
            int16_t* scratch) const {
    const size_t m = quarter.size() * width;
    const size_t tm = quarter.size() * matrix_width;
    int16_t* matrices[7];
    for (int16_t*& matrix : matrices) matrix = Take(scratch, 2 * tm);
    int16_t* const values = Take(scratch, 8 * m);  // A product takes the place before its input.
    Interpolate(t, tm, matrices);
    Evaluate(in, m, values + m);
    for (size_t i = 0; i < 7; ++i) {
      Multiply(quarter, matrices[i], values + (i + 1) * m, values + i * m, scratch);
    }
    Combine(values, m, out);
  }

  // A point's matrix is its Lagrange polynomial, with Tk in place of x^k.
  static void Interpolate(const int16_t* t, size_t m, int16_t* const (&matrices)[7]) {
    for (size_t i = 0; i < 2 * m; i += kStep) {
      V h[7];
      V g[6];  // With the factor 2x - 1, which all but one of them have.
      PQBATCH_UNROLL
      for (size_t k = 0; k < 7; ++k) h[k] = Get(t + k * m + i);
      PQBATCH_UNROLL
      for (size_t k = 0; k < 6; ++k) g[k] = Arithmetic::Settle(2 * h[k + 1] - h[k]);
      const auto put = [&](size_t point, V x, int denominator) __attribute__((always_inline)) {
        Store(matrices[point] + i, Arithmetic::Scale(x, kToomFactor / denominator));
      };
      const V even1 = g[4] - 4 * g[2];
      const V odd1 = g[3] - 4 * g[1];
      const V even2 = g[4] - g[2];
      const V odd2 = g[3] - g[1];
      put(0, even2 + 4 * (g[0] - g[2]), -4);
      put(1, even1 + odd1, -6);
      put(2, even1 - odd1, 18);
      put(3, even2 + 2 * odd2, 72);
      put(4, even2 - 2 * odd2, -120);
      put(5, h[5] - h[3] + 4 * (h[1] - h[3]), 90);
      put(6, g[5] - g[3] - 4 * odd2, 2);
    }
  }

  // The quarters are the coefficients of a cubic, the last one lowest.
  static void Evaluate(const int16_t* in, size_t m, int16_t* values) {
    for (size_t i = 0; i < m; i += kStep) {
      const V a3 = Get(in + i), a2 = Get(in + m + i);
      const V a1 = Get(in + 2 * m + i), a0 = Get(in + 3 * m + i);
      const V even2 = a0 + 4 * a2;
      const V odd2 = 2 * Arithmetic::Settle(a1 + 4 * a3);
      Store(values + i, a0);
      Put(values + m + i, (a0 + a2) + (a1 + a3));
      Put(values + 2 * m + i, (a0 + a2) - (a1 + a3));
      Put(values + 3 * m + i, even2 + odd2);
      Put(values + 4 * m + i, even2 - odd2);
      Put(values + 5 * m + i, 2 * Arithmetic::Settle(4 * a0 + 2 * a1 + a2) + a3);
      Store(values + 6 * m + i, a3);
    }
  }

  // Quarter k is the sum of the products, each times its point to the k.
  static void Combine(const int16_t* products, size_t m, int16_t* out) {
    for (size_t i = 0; i < m; i += kStep) {
      V w[7];
      PQBATCH_UNROLL
      for (size_t k = 0; k < 7; ++k) w[k] = Get(products + k * m + i);
      const V even1 = w[1] + w[2], odd1 = w[1] - w[2];
      const V even2 = Arithmetic::Settle(w[3] + w[4]);
      const V odd2 = Arithmetic::Settle(2 * (w[3] - w[4]));
      const V half = Arithmetic::Settle(2 * w[5]);
      Put(out + i, w[0] + even1 + even2 + 4 * half);
      Put(out + m + i, odd1 + odd2 + 2 * half);
      Put(out + 2 * m + i, even1 + 4 * even2 + half);
      Put(out + 3 * m + i, odd1 + 4 * odd2 + w[5] + w[6]);
    }
  }
};

}  // namespace pqbatch::polymul::PQBATCH_TARGET
