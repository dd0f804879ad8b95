// Inversion modulo x^n - x - 1, by Bernstein and Yang's division steps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/base/constant_time.h"
#include "core/base/secret.h"
#include "core/math/polymul/kernels/arithmetic.h"
#include "core/math/polymul/kernels/kernels.h"

namespace pqbatch::polymul::PQBATCH_TARGET {

// Swaps the two where the mask is set, and then sets the second to f0 * second - g0 * first.
template <typename Arithmetic>
PQBATCH_INLINE void Eliminate(int16_t* first, int16_t* second, size_t count, uint64_t swap, int f0,
                              int g0) {
  const Shorts mask = Splat(static_cast<int>(swap));
  for (size_t i = 0; i < count; i += kShortCount<Shorts>) {
    const Shorts a = Load<Shorts>(first + i);
    const Shorts b = Load<Shorts>(second + i);
    const Shorts change = (a ^ b) & mask;
    Store(first + i, a ^ change);
    Store(second + i, Arithmetic::Scale(b ^ change, f0) - Arithmetic::Scale(a ^ change, g0));
  }
}

// f and g start as the modulus and `a`, highest coefficient first, and each step cancels g's
// leading term. v and r follow them as multiples of `a`. Dividing g by x and multiplying v by x
// move their pointers. A step needs only those terms of f and g that the remaining steps can reach.
template <int kQ>
int16_t InvertScaled(size_t n, Polynomial& a) {
  using Arithmetic = Modular<kQ>;
  const size_t steps = 2 * n - 1;
  const size_t room = 3 * n + 2 * kShortCount<Shorts>;
  const Scratch<int16_t> memory(4 * room);
  __builtin_memset(memory.data(), 0, 4 * room * sizeof(int16_t));
  int16_t* const f = memory.data();
  int16_t* g = f + room;
  int16_t* v = g + room + steps;
  int16_t* const r = f + 3 * room;
  f[0] = r[0] = 1;
  f[n - 1] = f[n] = -1;
  for (size_t i = 0; i < n; ++i) g[i] = a[n - 1 - i];

  int64_t delta = 1;
  for (size_t step = 0; step < steps; ++step, ++g) {
    const int16_t f0 = f[0];
    const int16_t g0 = Arithmetic::Center(Arithmetic::Settle(Splat(g[0])))[0];
    const uint64_t swap = MaskFromBit(static_cast<uint64_t>(-delta) >> 63) & ~MaskIfZero(g0);
    delta = Select(swap, -delta, delta) + 1;
    const int lead = Select(swap, g0, f0);
    const int other = Select(swap, f0, g0);
    Eliminate<Arithmetic>(f, g, steps - step < n + 1 ? steps - step : n + 1, swap, lead, other);
    Eliminate<Arithmetic>(--v, r, step + 2 < n + 1 ? step + 2 : n + 1, swap, lead, other);
  }
  for (size_t i = 0; i < n; ++i) a[i] = v[n - 1 - i];
  return Select<int16_t>(MaskIfZero(delta), f[0], 0);
}

}  // namespace pqbatch::polymul::PQBATCH_TARGET
