// GF(256) modulo z^8 + z^4 + z^3 + z + 1, as in AES, with an element in each byte of a vector.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::hqc::PQBATCH_TARGET {

using gf2x::PQBATCH_TARGET::AsVector;
using gf2x::PQBATCH_TARGET::Octets;
using SignedOctets = int8_t __attribute__((vector_size(sizeof(Octets))));

// The powers of the generator a = z + 1, and their logarithms. For public values only.
struct Powers {
  uint8_t of[255];
  uint8_t log[256];
};
inline constexpr Powers kPowers = [] {
  Powers powers{};
  for (unsigned i = 0, power = 1; i < 255; ++i, power ^= (power << 1) ^ (power >> 7) * 0x11b) {
    powers.of[i] = power;
    powers.log[power] = i;
  }
  return powers;
}();

// All ones in each byte whose top bit is set.
PQBATCH_INLINE Octets TopBits(Octets x) { return AsVector(Octets(SignedOctets(x) < 0)); }
PQBATCH_INLINE Octets Zeros(Octets x) { return AsVector(Octets(x == 0)); }

// A Factor multiplies secret elements by x, and Multiples gives x times a public element.
#if defined(__GFNI__) && defined(__AVX512F__)

class Factor {
 public:
  Factor() = default;
  PQBATCH_INLINE explicit Factor(Octets x) : x_(x) {}

  PQBATCH_INLINE Octets operator()(Octets y) const {
    return Octets(_mm512_gf2p8mul_epi8(__m512i(x_), __m512i(y)));
  }
  PQBATCH_INLINE Octets operator[](uint8_t constant) const { return (*this)(Octets{} + constant); }

 private:
  Octets x_;
};
using Multiples = Factor;

#else

PQBATCH_INLINE Octets TimesZ(Octets x) { return (x + x) ^ (TopBits(x) & 0x1b); }

class Factor {
 public:
  Factor() = default;
  PQBATCH_INLINE explicit Factor(Octets x) {
    PQBATCH_UNROLL
    for (size_t i = 8; i-- > 0; x = TimesZ(x)) for_bit_[i] = x;
  }

  PQBATCH_INLINE Octets operator()(Octets y) const {
    Octets product{};
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i, y += y) product = simd::XorAnd(product, TopBits(y), for_bit_[i]);
    return product;
  }

 private:
  Octets for_bit_[8];  // The top bit first.
};

class Multiples {
 public:
  explicit Multiples(Octets x) {
    for (Octets* table : {low_, high_}) {
      table[0] = Octets{};
      PQBATCH_UNROLL
      for (size_t bit = 1; bit < 16; bit *= 2, x = TimesZ(x)) {
        PQBATCH_UNROLL
        for (size_t i = 0; i < bit; ++i) table[bit + i] = table[i] ^ x;
      }
    }
  }

  PQBATCH_INLINE Octets operator[](uint8_t constant) const {
    return low_[constant % 16] ^ high_[constant / 16];
  }

 private:
  Octets low_[16], high_[16];
};

#endif

// x^254, which is zero for zero.
inline Octets Inverse(Octets x) {
  const Factor times_x(x);
  Octets power = x;
  for (int i = 0; i < 7; ++i) {
    power = Factor(power)(power);
    if (i < 6) power = times_x(power);
  }
  return power;
}

}  // namespace pqbatch::hqc::PQBATCH_TARGET
