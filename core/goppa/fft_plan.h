// The public constants of the additive FFT (Lin, Chung and Han), which evaluates a polynomial at
// every element of the field. Point p is Field::ElementAt(p).
//
// Fix a basis b_0 .. b_(m-1) of the field. Let s_j be the polynomial of degree 2^j that vanishes on
// the span of b_0 .. b_(j-1) and is 1 at b_j; it is linear over GF(2). The FFT takes a polynomial
// in the subspace basis, whose i-th member is the product of s_j over the set bits j of i. On a
// coset of that span s_j is constant, so low + s_j * high costs one multiplication there, and one
// more addition on the coset next to it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/goppa/params.h"

namespace pqbatch::goppa {

inline constexpr size_t kFftLevels = 8;  // For polynomials of degree under 256.
inline constexpr size_t kMaxFieldBits = 13;

// For one polynomial per lane. The basis is the points 1, 2, 4, ...
struct BatchFftPlan {
  // Dividing by s_j: divisor[j][l] is its coefficient of x^(2^l) for l < j, and divisor[j][j] is
  // the inverse of its leading coefficient.
  Gf divisor[kFftLevels][kFftLevels];
  // twiddles[j][c] is s_j at point c * 2^j.
  const Gf* twiddles[kFftLevels];
};

// 256 elements, bitsliced. A field of 12 bits leaves the last plane unused.
struct alignas(32) SlicedElements {
  uint64_t planes[kMaxFieldBits][4];
};

// For one polynomial over 256 lanes: vector v has point 256v + i in lane i. The basis is the points
// 256, 512, ... and then 1, 2, ..., so that each lane has a coset of R = 2^m / 256 points to
// itself.
struct SingleFftPlan {
  // Lane i of monomials[d] is the i-th coefficient of x^d in the subspace basis.
  SlicedElements monomials[kMaxErrorWeight + 1];
  // folds[k] is member k * R of the subspace basis, on each lane's coset.
  SlicedElements folds[kMaxErrorWeight / 16 + 1];
  // twiddles[v + 2^j], for v a multiple of 2^(j+1), is s_j on vector v.
  SlicedElements twiddles[32];
};

// Made on first use, and kept.
const BatchFftPlan& BatchFftPlanFor(size_t field_bits);
const SingleFftPlan& SingleFftPlanFor(size_t field_bits);

// Rewrites the `count` coefficients of a polynomial, lowest first, in the subspace basis, by long
// division. scale(i, c) multiplies coefficient i by c. add(i, k, c) adds c times coefficient k,
// which was the last to be scaled, to coefficient i.
template <typename Scale, typename Add>
[[gnu::always_inline]] inline void ToSubspaceBasis(const Gf (&divisor)[kFftLevels][kFftLevels],
                                                   size_t count, Scale scale, Add add) {
  for (size_t level = kFftLevels; level-- > 0;) {
    const size_t half = size_t{1} << level;
    for (size_t i = count; i-- > 0;) {
      if ((i & half) == 0) continue;
      scale(i, divisor[level][level]);
      for (size_t l = 0; l < level; ++l) add(i - half + (size_t{1} << l), i, divisor[level][l]);
    }
  }
}

}  // namespace pqbatch::goppa
