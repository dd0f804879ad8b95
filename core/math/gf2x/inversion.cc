#include "core/math/gf2x/inversion.h"

#include "core/base/stage_timer.h"
#include "core/math/inversion.h"

namespace pqbatch::gf2x {

// The units form a group of order 2^(r-1) - 1, so the inverse is the power 2 + 4 + ... + 2^(r-2).
Polynomial Invert(Ring& ring, const Polynomial& a) {
  Polynomial power = ring.Zero();
  Polynomial spare = ring.Zero();
  RaiseToRun(
      a, ring.length() - 2, power, spare,
      [&](const Polynomial& x, size_t times, Polynomial& out) { ring.Square(x, times, out); },
      [&](Polynomial& x, const Polynomial& y) { ring.Multiply(x, y, x); });
  return power;
}

void DivideAll(Ring& ring, std::span<const Division> divisions) {
  if (divisions.empty()) return;
  SparseFactor factor;
  Polynomial running = ring.Read(divisions[0].divisor.coefficients);
  Polynomial inverse = ring.Zero();
  const auto divide = [&](const Division& division, Polynomial& by_inverse) {
    ring.Read(division.dividend, factor);
    ring.Multiply(factor, by_inverse, by_inverse);
    ring.Write(by_inverse, division.quotient);
  };
  ShareInversion(
      divisions.size(),
      [&](size_t i) {
        ring.Read(divisions[i].divisor, factor);
        ring.Multiply(factor, running, running);
      },
      [&](size_t i) { ring.Write(running, divisions[i].quotient); },
      [&] {
        EndStage("products");
        running = Invert(ring, running);
        EndStage("inversion");
      },
      [&](size_t i) {
        ring.Read(divisions[i].quotient, inverse);
        ring.Multiply(inverse, running, inverse);
        divide(divisions[i], inverse);
      });
  divide(divisions[0], running);
  EndStage("quotients");
}

}  // namespace pqbatch::gf2x
