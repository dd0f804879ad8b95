#include "core/math/gf2x/inversion.h"

#include <bit>

#include "core/base/stage_timer.h"

namespace pqbatch::gf2x {

// Itoh and Tsujii. The units form a group of order 2^(r-1) - 1, so the inverse is the square of
// a^(2^(r-2) - 1), whose exponent is a run of r - 2 ones. Each round doubles the run's length.
Polynomial Invert(Ring& ring, const Polynomial& a) {
  const size_t goal = ring.length() - 2;
  Polynomial power = a;
  Polynomial shifted = ring.Zero();
  for (int bit = static_cast<int>(std::bit_width(goal)) - 2; bit >= 0; --bit) {
    ring.Square(power, goal >> (bit + 1), shifted);
    ring.Multiply(power, shifted, power);
    if ((goal >> bit) % 2 == 1) {
      ring.Square(power, 1, power);
      ring.Multiply(power, a, power);
    }
  }
  ring.Square(power, 1, power);
  return power;
}

// Montgomery's trick.
void DivideAll(Ring& ring, std::span<const Division> divisions) {
  if (divisions.empty()) return;
  SparseFactor factor;

  // Each quotient but the first starts as the product of the divisors before it.
  Polynomial product = ring.Read(divisions[0].divisor.coefficients);
  for (const Division& division : divisions.subspan(1)) {
    ring.Write(product, division.quotient);
    ring.Read(division.divisor, factor);
    ring.Multiply(factor, product, product);
  }
  EndStage("products");

  Polynomial inverse = Invert(ring, product);  // Of the divisors that are still to do.
  EndStage("inversion");

  for (size_t i = divisions.size(); i-- > 0;) {
    const Division& division = divisions[i];
    if (i == 0) {
      product = inverse;
    } else {
      ring.Read(division.quotient, product);
      ring.Multiply(product, inverse, product);
      ring.Read(division.divisor, factor);
      ring.Multiply(factor, inverse, inverse);
    }
    ring.Read(division.dividend, factor);
    ring.Multiply(factor, product, product);
    ring.Write(product, division.quotient);
  }
  EndStage("quotients");
}

}  // namespace pqbatch::gf2x
