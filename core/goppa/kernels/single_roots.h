// The roots of one polynomial, with one coset of the field per lane. See SingleFftPlan.
#pragma once

#include <cstddef>

#include "core/goppa/fft_plan.h"
#include "core/goppa/kernels/field.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// From an Element or from SlicedElements.
template <int M, typename Row>
PQBATCH_INLINE Element<M, Words4> LoadElement(const Row& row) {
  Element<M, Words4> element;
  PQBATCH_UNROLL
  for (int b = 0; b < M; ++b) element[b] = Load<Words4>(&row.planes[b]);
  return element;
}

// The sum of lane `first + i * step` of `scalars` times rows[i], for i < count.
template <int M, typename Row>
[[gnu::noinline]] void CombineRows(const Element<M, Words4>& scalars, size_t first, ptrdiff_t step,
                                   const Row* rows, size_t count, Element<M, Words4>& out) {
  ProductSum<M, Words4> sum;
  for (size_t i = 0, lane = first; i < count; ++i, lane += step) {
    Element<M, Words4> scalar;
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) {
      scalar[b] = -((simd::Broadcast<Words4>(scalars[b][lane / 64]) >> lane % 64) & 1);
    }
    const Element<M, Words4> row = LoadElement<M>(rows[i]);
    sum.Add(&scalar, &row, 1);
  }
  sum.Finish(out);
}

// Sets bit p of `roots` if x^t C(1/x) vanishes at point p. Lane i of `connection` is C_i.
template <int M>
void FindSingleRoots(const Element<M, Words4>& connection, size_t t, Words4* roots) {
  using E = Element<M, Words4>;
  constexpr size_t kVectors = (size_t{1} << M) / 256;
  const SingleFftPlan& plan = SingleFftPlanFor(M);

  E locator;
  CombineRows(connection, t, -1, plan.monomials, t + 1, locator);
  E values[kVectors];
  for (size_t v = 0; v < kVectors; ++v) {
    CombineRows(locator, v, kVectors, plan.folds, (t + kVectors - v) / kVectors, values[v]);
  }
  for (size_t half = kVectors / 2; half > 0; half /= 2) {
    for (size_t start = 0; start < kVectors; start += 2 * half) {
      const E twiddle = LoadElement<M>(plan.twiddles[start + half]);
      for (size_t v = start; v < start + half; ++v) {
        E product;
        Multiply(twiddle, values[v + half], product);
        Copy(values[v] + product, values[v]);
        Copy(values[v] + values[v + half], values[v + half]);
      }
    }
  }
  for (size_t v = 0; v < kVectors; ++v) roots[v] = ~NonzeroLanes(values[v]);
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
