// Products of polynomials with 16-bit coefficients, many at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/math/polymul/kernels/kernels.h"
#include "core/simd/dispatch.h"

namespace pqbatch::polymul {

using Polynomials = std::span<Polynomial>;
using ConstPolynomials = std::span<const Polynomial>;

// The most items that any target multiplies at once.
inline constexpr size_t kMaxLanes = 32;

// The residue of least magnitude, in constant time. Requires an odd modulus and |x| < 2^26.
template <int kModulus>
constexpr int16_t Centered(int32_t x) {
  constexpr int64_t kReciprocal = ((int64_t{1} << 44) + kModulus / 2) / kModulus;
  return x - static_cast<int32_t>((x * kReciprocal + (int64_t{1} << 43)) >> 44) * kModulus;
}

// The same modulo 3 for |x| < 2^13, in a form that compilers vectorise.
constexpr int16_t Ternary(int16_t x) {
  const int16_t positive = x + 3 * 4096 + 1;
  return positive - 3 * static_cast<int16_t>((positive * 21846) >> 16) - 1;
}

// Holds the working memory for products, and wipes it and the stack at the end. All coefficients
// may be secret. Not thread-safe.
class Multiplier {
 public:
  // No call has more than `most` items.
  Multiplier(Isa isa, size_t most);

  // Sets out[i] to a[i] * b[i], or to a[i] * b[0] if there is one b. `out` may be either input.
  // Modulo 3 and kPrime, the inputs are residues of least magnitude, as all outputs are.
  // Cost: least for each item at multiples of lanes(), and with one b.
  void Multiply(const Ring& ring, ConstPolynomials a, ConstPolynomials b, Polynomials out);
  void Multiply(const Ring& ring, const Polynomial& a, const Polynomial& b, Polynomial& out) {
    Multiply(ring, {&a, 1}, {&b, 1}, {&out, 1});
  }

  size_t lanes() const { return kernels_.lanes; }
  const Kernels& kernels() const { return kernels_; }

 private:
  // Whether so many items cost less in one pass than one by one.
  bool FillLanes(size_t count) const { return 8 * count >= 5 * lanes(); }

  const Kernels& kernels_;
  Scratch<int16_t> scratch_;
  StackWiper wiper_{16 << 10};
};

}  // namespace pqbatch::polymul
