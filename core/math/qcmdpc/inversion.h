// Division modulo x^r - 1, in constant time. A divisor must have odd weight, under r.
#pragma once

#include <span>

#include "core/base/bytes.h"
#include "core/math/qcmdpc/ring.h"

namespace pqbatch::qcmdpc {

// Costs about 1.5 log2(r) multiplications, and as many calls of Ring::Square.
Polynomial Invert(Ring& ring, const Polynomial& a);

struct Division {
  SparseView dividend;
  SparseView divisor;
  MutableByteView quotient;  // Holds other secrets on the way.
};

// Writes every quotient, for one inversion in all and four multiplications each.
void DivideAll(Ring& ring, std::span<const Division> divisions);

}  // namespace pqbatch::qcmdpc
