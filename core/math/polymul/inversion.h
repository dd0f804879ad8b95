// Inverses of polynomials, many for the price of one. The polynomials may be secret, but whether
// each has an inverse is not: one without is never used.
#pragma once

#include <vector>

#include "core/math/polymul/multiplier.h"

namespace pqbatch::polymul {

// Sets out[i] to the inverse of in[i], and clears invertible[i] if there is none. `out` and `in`
// are apart. Cost: about three products each, and one inversion.
//
// With Wrap::kCyclic the inverse is modulo Phi = (x^n - 1) / (x - 1), which must be irreducible
// modulo 2 and 3; it is not reduced modulo Phi.
void InvertAll(Multiplier& multiplier, const Ring& ring, ConstPolynomials in, Polynomials out,
               std::vector<bool>& invertible);

}  // namespace pqbatch::polymul
