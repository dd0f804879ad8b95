// Squaring k times only moves coefficients: that of x^j comes from x^(j * m mod r), for m = 2^-k.
//
// To move them a byte at a time, take eight copies of the input, rotated by 0, m, ..., 7m, and
// gather bit i of each into one byte of a table. Output byte n is then the entry for i = 8nm mod r.
#include <cstring>

#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {
namespace {

// Writes a + a * x^r, from which any rotation can be read, and zeros after it.
void WriteTwice(size_t length, const uint64_t* a, uint64_t* twice) {
  const size_t words = PaddedWords(length);
  const size_t shift = length % 64;  // Not zero, as r is odd.
  std::memcpy(twice, a, 8 * words);
  std::memset(twice + words, 0, 8 * (words + kVectorWords));
  uint64_t* second = twice + length / 64;
  second[0] |= a[0] << shift;
  for (size_t i = 1; i < words; ++i) second[i] = (a[i] << shift) | (a[i - 1] >> (64 - shift));
  second[words] = a[words - 1] >> (64 - shift);
}

// In every byte, exchanges bit i of rows[j] and bit j of rows[i].
PQBATCH_INLINE void TransposeBitsOfBytes(Words* rows) {
  constexpr uint64_t kLowHalves[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
  PQBATCH_UNROLL
  for (int level = 0; level < 3; ++level) {
    const int distance = 1 << level;
    PQBATCH_UNROLL
    for (int i = 0; i < 8; ++i) {
      if ((i & distance) != 0) continue;
      const Words difference = ((rows[i] >> distance) ^ rows[i + distance]) & kLowHalves[level];
      rows[i] ^= difference << distance;
      rows[i + distance] ^= difference;
    }
  }
}

}  // namespace

void SquareRepeatedly(size_t length, size_t inverse_power, const uint64_t* a, uint64_t* out,
                      uint64_t* scratch) {
  const size_t vectors = PaddedVectors(length);
  Words* table = AsVectors(scratch);  // Entry i is byte i / 8 of row i % 8.
  uint64_t* twice = scratch + 8 * PaddedWords(length);
  WriteTwice(length, a, twice);

  size_t rotations[8] = {};
  for (size_t bit = 1; bit < 8; ++bit) rotations[bit] = bit * inverse_power % length;
  for (size_t column = 0; column <= length / kVectorBits; ++column) {
    Words rows[8];
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i) rows[i] = LoadBits(twice + column * kVectorWords, rotations[i]);
    TransposeBitsOfBytes(rows);
    PQBATCH_UNROLL
    for (size_t i = 0; i < 8; ++i) table[i * vectors + column] = rows[i];
  }

  const auto* entries = reinterpret_cast<const uint8_t*>(table);
  auto* bytes = reinterpret_cast<uint8_t*>(out);
  const size_t row_bytes = vectors * sizeof(Words);
  const size_t stride = 8 * inverse_power % length;
  for (size_t n = 0, i = 0; n <= length / 8; ++n) {
    bytes[n] = entries[i % 8 * row_bytes + i / 8];
    i = i + stride < length ? i + stride : i + stride - length;
  }
  ClearPadding(length, out);
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
