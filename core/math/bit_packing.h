// Coefficients as fields of 1 to 14 bits, end to end and lowest bit first. They may be secret.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"

namespace pqbatch {

constexpr size_t PackedBytes(size_t count, int bits) { return DivideRoundingUp(count * bits, 8); }

// `count` is at most 1,024, and the coefficients have room up to a multiple of 8. Packing drops
// their higher bits, and clears the padding.
void PackBits(const int16_t* from, size_t count, int bits, uint8_t* to);
void UnpackBits(const uint8_t* from, size_t count, int bits, int16_t* to);

}  // namespace pqbatch
