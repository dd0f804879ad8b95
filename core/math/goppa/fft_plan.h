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

#include "core/math/goppa/params.h"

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

// For one polynomial over 256 lanes, in R = 2^r = 2^m / 256 vectors: vector v ends with point
// 256v + i in lane i.
//
// Level j is the step that uses s_j. It pairs values, and is cheapest when they are in the same
// lane of two vectors. That is so for the last r levels, whose basis members are the points 256,
// 512, ... Each of the levels 7 down to r starts by exchanging bit j of the lane's number for the
// top bit of the vector's. That leaves level j's outcome in lane bit j - 1, and level r's, after
// one more exchange, in lane bit 7: those bits' points are the rest of the basis. Lane bits under r
// tell apart the copies of the polynomial with which the transform starts.
struct SingleFftPlan {
  // Lane i of twists[j] is c^(i >> j), where c s_j is s_(j-1)^2 + s_(j-1), or x for j = 0. These
  // and additions rewrite a polynomial in the subspace basis, as in Gao and Mateer's FFT.
  SlicedElements twists[kFftLevels];
  // lane_twiddles[j], for j >= r, is s_j in each lane at level j.
  SlicedElements lane_twiddles[kFftLevels];
  // twiddles[v + 2^j], for j < r and v a multiple of 2^(j+1), is s_j on vector v.
  SlicedElements twiddles[32];
};

// Made on first use, and kept.
const BatchFftPlan& BatchFftPlanFor(size_t field_bits);
const SingleFftPlan& SingleFftPlanFor(size_t field_bits);

}  // namespace pqbatch::goppa
