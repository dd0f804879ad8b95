#include "core/math/polymul/multiplier.h"

#include <algorithm>

namespace pqbatch::polymul {

// The largest splits that any ring has, in lanes and alone.
Multiplier::Multiplier(Isa isa, size_t most)
    : kernels_(KernelsFor(isa)),
      scratch_(FillLanes(most) ? ScratchSize({.leaf = kMaxLength}, lanes())
                               : ScratchSize({.leaf = 1024}, 1)) {}

void Multiplier::Multiply(const Ring& ring, ConstPolynomials a, ConstPolynomials b,
                          Polynomials out) {
  const bool same_b = b.size() == 1;
  const size_t last = ring.length - 1;
  for (size_t first = 0; first < a.size(); first += lanes()) {
    const Products part = {&a[first], &b[same_b ? 0 : first], same_b, &out[first],
                           std::min(lanes(), a.size() - first)};
    int32_t highest[kMaxLanes];  // The terms of x^(2n-2).
    for (size_t i = 0; i < part.count; ++i)
      highest[i] = part.a[i][last] * part.b[same_b ? 0 : i][last];

    (FillLanes(part.count) ? kernels_.multiply_in_lanes : kernels_.multiply_alone)(ring, part,
                                                                                   scratch_.data());

    // What the kernel added to the term of 1 is in the last term too, with the highest.
    for (size_t i = 0; i < part.count && ring.wrap == Wrap::kTrinomial; ++i) {
      Polynomial& product = part.out[i];
      const int32_t constant = product[0] - product[last] + highest[i];
      product[0] = ring.modulus == 3 ? Ternary(constant) : Centered<kPrime>(constant);
    }
  }
}

}  // namespace pqbatch::polymul
