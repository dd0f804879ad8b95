// Two ways to make inversion cheap, for any ring. The caller holds the values and does each step.
#pragma once

#include <bit>
#include <cstddef>

namespace pqbatch {

// Montgomery's trick: the inverses of `count` elements, for one inversion and three products each.
// The caller has a running value, which starts as element 0, and a slot for each element.
//   absorb(i)   running *= element i
//   keep(i)     slot i = running
//   invert()    running = 1 / running
//   release(i)  slot i *= running, which makes it the inverse of element i
// In the end the running value is the inverse of element 0.
void ShareInversion(size_t count, auto absorb, auto keep, auto invert, auto release) {
  for (size_t i = 1; i < count; ++i) {
    keep(i);
    absorb(i);
  }
  invert();
  for (size_t i = count; i-- > 1;) {
    release(i);
    absorb(i);
  }
}

// Itoh and Tsujii's chain, in characteristic p: a to the power p + p^2 + ... + p^run. Each round
// doubles the run's length, so it takes about 1.5 log2(run) products.
//   frobenius(x, k, out)  out = x^(p^k)
//   multiply(x, y)        x *= y
template <typename Element>
void RaiseToRun(const Element& a, size_t run, Element& out, Element& spare, auto frobenius,
                auto multiply) {
  out = a;
  for (int bit = static_cast<int>(std::bit_width(run)) - 2; bit >= 0; --bit) {
    frobenius(out, run >> (bit + 1), spare);
    multiply(out, spare);
    if ((run >> bit) % 2 == 1) {
      frobenius(out, 1, spare);
      out = a;
      multiply(out, spare);
    }
  }
  frobenius(out, 1, spare);
  out = spare;
}

}  // namespace pqbatch
