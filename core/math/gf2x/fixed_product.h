// Products with a factor that serves many times, such as a part of a key. Fixing the factor costs
// about five products. Each then takes half of Karatsuba's multiplications, or fewer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/secret.h"
#include "core/math/gf2x/ring.h"

namespace pqbatch::gf2x {

// Takes any odd r from 12,000 to kMaxLength. Works in the ring's scratch, and leaves secrets on the
// stack as the ring does.
class FixedProducts {
 public:
  explicit FixedProducts(Ring& ring);

  // A fixed factor has this many words, aligned to 64 bytes. It serves this r and instruction set.
  size_t factor_words() const;
  void Fix(const Polynomial& a, std::span<uint64_t> factor);

  // Sets the other operand, for any number of products.
  void SetOperand(const Polynomial& b);

  // sum += factor * the operand.
  void AddProduct(std::span<const uint64_t> factor, Polynomial& sum);

 private:
  Ring& ring_;
  Cut cut_;
  Scratch<uint64_t> values_;
};

}  // namespace pqbatch::gf2x
