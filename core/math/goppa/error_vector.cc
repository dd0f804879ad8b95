#include "core/math/goppa/error_vector.h"

#include <bit>

#include "core/base/constant_time.h"
#include "core/base/random.h"

namespace pqbatch::goppa {
namespace {

using Chunk = uint64_t __attribute__((vector_size(16)));

// The number of ones in each byte. Not every CPU has an instruction that counts in constant time.
template <typename T>
T OnesPerByte(T x) {
  x -= (x >> 1) & 0x5555555555555555;
  x = (x & 0x3333333333333333) + ((x >> 2) & 0x3333333333333333);
  return (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
}

uint64_t InnerProduct(const uint8_t* a, const uint8_t* b, size_t size) {
  Chunk chunks{};
  size_t i = 0;
  for (; i + sizeof(Chunk) <= size; i += sizeof(Chunk)) {
    chunks ^= Load<Chunk>(a + i) & Load<Chunk>(b + i);
  }
  uint64_t sum = chunks[0] ^ chunks[1];
  for (; i < size; ++i) sum ^= a[i] & b[i];
  return __builtin_parityll(sum);
}

// 2^(position mod 64), without a shift by a secret count.
uint64_t SingleBit(uint64_t position) {
  uint64_t bit = 1;
  for (int i = 0; i < 6; ++i) bit = Select(MaskFromBit(position >> i), bit << (1 << i), bit);
  return bit;
}

}  // namespace

SecretBytes RandomError(const Params& params, size_t positions) {
  SecretVector<uint64_t> words(DivideRoundingUp(params.length, 64));
  for (size_t weight = 0; weight < params.error_weight;) {
    const SecretBytes draws = RandomSecret(4 * params.error_weight);
    for (size_t i = 0; i < draws.size() && weight < params.error_weight; i += 2) {
      const uint64_t position = Load<uint16_t>(&draws[i]) & (std::bit_ceil(positions) - 1);
      const uint64_t bit = SingleBit(position) & MaskIfLess(position, positions);
      uint64_t added = 0;
      for (size_t w = 0; w < words.size(); ++w) {
        const uint64_t here = bit & MaskIfEqual(position / 64, w);
        added |= here & ~words[w];
        words[w] |= here;
      }
      // Public: a draw that is out of range or taken is dropped, with a chance that depends only on
      // how many were kept.
      weight += Declassified(~MaskIfZero(added) & 1);
    }
  }
  const auto* const bytes = reinterpret_cast<const uint8_t*>(words.data());
  return {bytes, bytes + params.error_bytes()};
}

size_t Weight(ByteView bits) {
  constexpr uint64_t kLowBytes = 0x00ff00ff00ff00ff;
  Chunk sums{};  // 16 bits each.
  size_t i = 0;
  for (; i + sizeof(Chunk) <= bits.size(); i += sizeof(Chunk)) {
    const Chunk counts = OnesPerByte(Load<Chunk>(&bits[i]));
    sums += (counts + (counts >> 8)) & kLowBytes;
  }
  uint64_t sum = sums[0] + sums[1];
  for (; i < bits.size(); ++i) sum += OnesPerByte<uint64_t>(bits[i]);
  sum += sum >> 32;
  return (sum + (sum >> 16)) & 0xffff;
}

Bytes Syndrome(const Params& params, ByteView matrix, ByteView error) {
  const size_t rows = params.check_bits();
  SecretBytes tail(params.row_bytes());  // The error from bit mt on.
  for (size_t i = 0, from = rows / 8; i < tail.size(); ++i, ++from) {
    const unsigned next = from + 1 < error.size() ? error[from + 1] : 0;
    tail[i] = (error[from] | next << 8) >> rows % 8;
  }
  Bytes syndrome(params.check_bytes());
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t bit = (error[row / 8] >> row % 8) ^
                         InnerProduct(&matrix[row * tail.size()], tail.data(), tail.size());
    syndrome[row / 8] |= (bit & 1) << row % 8;
  }
  return syndrome;
}

}  // namespace pqbatch::goppa
