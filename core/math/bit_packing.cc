#include "core/math/bit_packing.h"

#include <array>
#include <cstring>
#include <utility>

namespace pqbatch {
namespace {

// Eight coefficients are kBits bytes. Each four of them close up in one word, in two steps.
template <int kBits>
constexpr uint64_t kEvenFields = ((uint64_t{1} << kBits) - 1) * 0x1'0000'0001;

template <int kBits>
void Pack(const int16_t* from, size_t count, uint8_t* to) {
  const auto close_up = [](uint64_t four) {
    const uint64_t two = (four & kEvenFields<kBits>) | (four >> 16 & kEvenFields<kBits>) << kBits;
    return (two & 0xffff'ffff) | two >> 32 << 2 * kBits;
  };
  for (size_t i = 0; i < count; i += 8, to += kBits) {
    const uint64_t second = close_up(Load<uint64_t>(&from[i + 4]));
    Store(to, close_up(Load<uint64_t>(&from[i])) | second << 4 * kBits);
    Store(to + 8, second >> (64 - 4 * kBits));
  }
}

template <int kBits>
void Unpack(const uint8_t* from, size_t count, int16_t* to) {
  const auto open_up = [](uint64_t word) {
    const uint64_t two = (word & 0xffff'ffff) | word >> 2 * kBits << 32;
    return (two & kEvenFields<kBits>) | (two >> kBits & kEvenFields<kBits>) << 16;
  };
  for (size_t i = 0; i < count; i += 8, from += kBits) {
    Store(&to[i], open_up(Load<uint64_t>(from)));
    Store(&to[i + 4], open_up(Load<uint64_t>(from + kBits / 2) >> kBits % 2 * 4));
  }
}

struct Coder {
  void (*pack)(const int16_t*, size_t, uint8_t*);
  void (*unpack)(const uint8_t*, size_t, int16_t*);
};

constexpr auto kCoders = []<int... kLess>(std::integer_sequence<int, kLess...>) {
  return std::array{Coder{}, Coder{Pack<kLess + 1>, Unpack<kLess + 1>}...};
}(std::make_integer_sequence<int, 14>());

// The coders run a word or two past the end.
constexpr size_t kBufferBytes = PackedBytes(1024, 14) + 16;

}  // namespace

void PackBits(const int16_t* from, size_t count, int bits, uint8_t* to) {
  uint8_t bytes[kBufferBytes];
  const size_t size = PackedBytes(count, bits);
  kCoders[bits].pack(from, count, bytes);
  bytes[size - 1] &= 0xff >> (8 * size - count * bits);
  std::memcpy(to, bytes, size);
}

void UnpackBits(const uint8_t* from, size_t count, int bits, int16_t* to) {
  uint8_t bytes[kBufferBytes];
  const size_t size = PackedBytes(count, bits);
  std::memcpy(bytes, from, size);
  std::memset(bytes + size, 0, 16);
  kCoders[bits].unpack(bytes, count, to);
}

}  // namespace pqbatch
