#include "core/math/mlkem/encoding.h"

#include "core/base/bytes.h"

namespace pqbatch::mlkem {

uint8_t* Encode(const Poly& poly, int bits, uint8_t* out) {
  uint64_t pending = 0;
  int pending_bits = 0;
  for (int i = 0; i < kDegree; i += 2) {
    const uint64_t pair = poly.coefficients[i] | uint64_t{poly.coefficients[i + 1]} << bits;
    pending |= pair << pending_bits;
    pending_bits += 2 * bits;
    if (pending_bits >= 32) {
      Store(out, static_cast<uint32_t>(pending));
      out += 4;
      pending >>= 32;
      pending_bits -= 32;
    }
  }
  return out;
}

Poly Decode12(const uint8_t* in) {
  Poly poly;
  for (int i = 0; i < kDegree; i += 2, in += 3) {
    poly.coefficients[i] = First12(in);
    poly.coefficients[i + 1] = Second12(in);
  }
  return poly;
}

}  // namespace pqbatch::mlkem
