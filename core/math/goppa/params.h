// The parameters of a binary Goppa code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"

namespace pqbatch::goppa {

// An element of GF(2^m): bit i is its coefficient of z^i.
using Gf = uint16_t;

inline constexpr size_t kMaxErrorWeight = 136;
inline constexpr size_t kMaxWordBits = 2048;  // Of a received word.

// z^13 + z^4 + z^3 + z + 1, or z^m + z^3 + 1 for m = 12, and for the 20 of CFS signatures.
constexpr uint32_t FieldPolynomial(size_t field_bits) {
  return field_bits == 13 ? 0x201b : 1U << field_bits | 9;
}

struct Params {
  size_t field_bits;    // m: 12 or 13.
  size_t length;        // n, at most 2^m.
  size_t error_weight;  // t, at most kMaxErrorWeight.

  constexpr size_t field_size() const { return size_t{1} << field_bits; }
  constexpr size_t check_bits() const { return field_bits * error_weight; }
  constexpr size_t check_bytes() const { return DivideRoundingUp(check_bits(), 8); }
  constexpr size_t error_bytes() const { return DivideRoundingUp(length, 8); }

  // In systematic form the parity-check matrix is (I | T). This is the size of a row of T.
  constexpr size_t row_bytes() const { return DivideRoundingUp(length - check_bits(), 8); }
  constexpr size_t matrix_bytes() const { return check_bits() * row_bytes(); }

  // A Benes network permutes the field in layers, each with one control bit per pair of entries.
  constexpr size_t benes_layers() const { return 2 * field_bits - 1; }
  constexpr size_t benes_gap(size_t layer) const {
    return size_t{1} << (layer < field_bits ? layer : benes_layers() - 1 - layer);
  }
  constexpr size_t control_bytes() const { return benes_layers() * field_size() / 16; }
};

}  // namespace pqbatch::goppa
