// ByteEncode and ByteDecode of FIPS 203, for keys and for encapsulation. Contents may be secret.
#pragma once

#include <cstdint>

#include "core/math/mlkem/params.h"

namespace pqbatch::mlkem {

// Writes EncodedBytes(bits), and returns their end. The coefficients are under 2^bits.
uint8_t* Encode(const Poly& poly, int bits, uint8_t* out);

// Reads EncodedBytes(12), and does not reduce.
Poly Decode12(const uint8_t* in);

// The two 12-bit numbers in three bytes.
inline uint16_t First12(const uint8_t* in) { return in[0] | (in[1] & 0xf) << 8; }
inline uint16_t Second12(const uint8_t* in) { return in[1] >> 4 | in[2] << 4; }

}  // namespace pqbatch::mlkem
