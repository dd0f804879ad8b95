// Division modulo x^r - 1, in constant time. r must pass OddWeightsAreInvertible, and a divisor
// must have odd weight, under r.
#pragma once

#include <span>

#include "core/base/bytes.h"
#include "core/math/gf2x/ring.h"

namespace pqbatch::gf2x {

// If 2 has order r - 1 modulo r, then x^r - 1 has two irreducible factors, and each polynomial of
// odd weight under r has an inverse.
constexpr bool OddWeightsAreInvertible(size_t length) {
  size_t order = 1;
  for (size_t power = 2; power != 1; power = 2 * power % length) ++order;
  return order == length - 1;
}

// Costs about 1.5 log2(r) multiplications, and as many calls of Ring::Square.
Polynomial Invert(Ring& ring, const Polynomial& a);

struct Division {
  SparseView dividend;
  SparseView divisor;
  MutableByteView quotient;  // Holds other secrets on the way.
};

// Writes every quotient, for one inversion in all and four multiplications each.
void DivideAll(Ring& ring, std::span<const Division> divisions);

}  // namespace pqbatch::gf2x
