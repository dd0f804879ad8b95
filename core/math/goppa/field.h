// Arithmetic in GF(2^m), one element at a time, in constant time. kernels/field.h does many.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/math/goppa/params.h"

namespace pqbatch::goppa {

class Field {
 public:
  explicit Field(size_t bits) : bits_(bits) {}

  Gf Truncate(uint32_t value) const { return value & ((1U << bits_) - 1); }

  Gf Multiply(Gf a, Gf b) const {
    uint64_t product = 0;
    for (size_t i = bits_; i-- > 0;) {
      product = (product << 1) ^ (MaskFromBit(product >> (bits_ - 1)) & FieldPolynomial(bits_)) ^
                (MaskFromBit(b >> i) & a);
    }
    return product;
  }

  // a^(2^m - 2), which is zero for zero.
  Gf Inverse(Gf a) const {
    Gf result = 1;
    for (size_t i = 1; i < bits_; ++i) {
      a = Multiply(a, a);
      result = Multiply(result, a);
    }
    return result;
  }

  Gf SquareRoot(Gf a) const {
    for (size_t i = 1; i < bits_; ++i) a = Multiply(a, a);
    return a;
  }

  // The element that an entry of the permutation stands for: its m bits in reverse order.
  Gf ElementAt(uint32_t index) const {
    uint32_t element = 0;
    for (size_t i = 0; i < bits_; ++i) element |= ((index >> i) & 1) << (bits_ - 1 - i);
    return element;
  }

 private:
  size_t bits_;
};

}  // namespace pqbatch::goppa
