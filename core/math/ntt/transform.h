// The number-theoretic transform modulo x^n + 1 and a small prime. All coefficients may be secret;
// callers wipe 8 KiB of stack.
//
// ML-KEM keeps a transform of its own. Its prime lacks the root for the last layer, and its code
// for one size and one prime takes half the time that this does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/ntt/kernels/kernels.h"
#include "core/simd/dispatch.h"

namespace pqbatch::ntt {

// For public numbers.
int PowerModulo(int64_t base, int exponent, int modulus);
size_t ReverseBits(size_t value, int bits);

// A polynomial is n coefficients, and several of them lie end to end. Thread-safe.
class Transform {
 public:
  // n is a power of two from 64 to 1,024, q is a prime under 19,000, and root^n is -1 modulo q.
  Transform(size_t n, int q, int root);

  // out[i] is the value at root^(2 * ReverseBits(i) + 1), not fully reduced. `out` may be `in`.
  void Forward(Isa isa, const int16_t* in, int16_t* out) const {
    KernelsFor(isa).forward(tables_, in, out);
  }
  // From what InnerProduct gives to coefficients from 0 to q - 1.
  void Inverse(Isa isa, int16_t* values) const {
    KernelsFor(isa).inverse(tables_, values);
    KernelsFor(isa).scale(tables_, r_over_n_, values);
  }

  // Turns a transform into a factor for InnerProduct.
  void ToFactor(Isa isa, int16_t* values) const {
    KernelsFor(isa).scale(tables_, r_squared_, values);
  }
  // The sum of `count` products of transforms. It is under 2^14 in magnitude.
  void InnerProduct(Isa isa, const int16_t* factors, const int16_t* transforms, size_t count,
                    int16_t* out) const {
    KernelsFor(isa).inner_product(tables_, factors, transforms, count, out);
  }

  // From any values to those from 0 to q - 1.
  void Reduce(Isa isa, int16_t* values) const { KernelsFor(isa).scale(tables_, r_, values); }

 private:
  Tables tables_;
  int r_;
  int r_squared_;
  int r_over_n_;
};

}  // namespace pqbatch::ntt
