// Between bytes and vectors of coefficients: FIPS 203, section 4.2. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/math/mlkem/kernels/field.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {

// Lane i holds kValue(i).
template <auto kValue>
PQBATCH_INLINE Lanes ConstantLanes() {
  return []<size_t... kLane>(std::index_sequence<kLane...>) __attribute__((always_inline)) {
    return Lanes{std::integral_constant<uint16_t, kValue(kLane)>::value...};
  }(std::make_index_sequence<kLanes>());
}

// Lane i holds the two bytes that start kSkip bytes after the one in which number i starts. Bytes
// move cheaply only within 16, so each eight numbers' 32-bit words go to their place first.
template <int kBits, int kSkip>
PQBATCH_INLINE Lanes LoadWindows(const uint8_t* bytes) {
  if constexpr (kLanes == 8) {  // Not every CPU can shuffle bytes.
    Lanes windows;
    PQBATCH_UNROLL
    for (int i = 0; i < kLanes; ++i) windows[i] = Load<uint16_t>(bytes + i * kBits / 8 + kSkip);
    return windows;
  } else {
    using LaneBytes = uint8_t __attribute__((vector_size(sizeof(Lanes))));
    const auto words = Load<LanePairs>(bytes);
    const auto spread =
        LaneBytes(Shuffle<[](int i) { return i / 4 * kBits / 4 + i % 4; }>(words, words));
    constexpr auto kSource = [](int i) {
      const int group = i / 16;
      return 16 * group + group * kBits % 4 + i % 16 / 2 * kBits / 8 + kSkip + i % 2;
    };
    return Lanes(Shuffle<kSource>(spread, spread));
  }
}

// One vector of ByteDecode. Reads up to a vector's size past the end of the polynomial.
template <int kBits>
PQBATCH_INLINE Lanes Unpack(const uint8_t* poly, int vector) {
  const uint8_t* const bytes = poly + vector * (kLanes / 8 * kBits);
  // Multiplying shifts each lane by its own distance.
  if constexpr (kBits <= 10) {
    constexpr auto kToTop = [](int i) { return 1 << (16 - kBits - i * kBits % 8); };
    return (LoadWindows<kBits, 0>(bytes) * ConstantLanes<kToTop>()) >> (16 - kBits);
  } else {  // A number may touch three bytes.
    const Lanes shift = ConstantLanes<[](int i) { return 1 << (8 - i * kBits % 8); }>();
    const Lanes low = (LoadWindows<kBits, 0>(bytes) * shift) >> 8;
    return (low | LoadWindows<kBits, 1>(bytes) * shift) & Splat((1 << kBits) - 1);
  }
}

// ByteEncode of single bits.
PQBATCH_INLINE void PackBits(const LanePoly& bits, uint8_t* out) {
  // Takes bit 16i + j of a word to bit 48 + i + j, for j = 0 or 4, with no carries.
  constexpr uint64_t kGather = (1ULL << 48) + (1ULL << 33) + (1 << 18) + (1 << 3);
  const auto* words = reinterpret_cast<const uint8_t*>(&bits);
  for (int i = 0; i < kDegree / 8; ++i, words += 16) {
    out[i] = ((Load<uint64_t>(words) | Load<uint64_t>(words + 8) << 4) * kGather) >> 48;
  }
}

// round(y * q / 2^kBits).
template <int kBits>
PQBATCH_INLINE Lanes Decompress(Lanes y) {
  return (MultiplyHigh(y << (15 - kBits), Splat(4 * kQ)) + 1) >> 1;
}

// round(x * 2^kBits / q) modulo 2^kBits, for any x and without dividing. The estimate is the floor
// of a number within 0.11 of the quotient, so it is right or one short; the remainder tells which.
template <int kBits>
PQBATCH_INLINE Lanes Compress(Lanes x) {
  constexpr int kReciprocal = ((1 << (13 + kBits)) + kQ / 2) / kQ;
  x = Reduce(x);
  const Lanes estimate = MultiplyHigh(x << 3, Splat(kReciprocal));
  const Lanes remainder = (x << kBits) - estimate * Opaque(Splat(kQ));
  return (estimate + ((Splat(kQ / 2) - remainder) >> 15)) & Splat((1 << kBits) - 1);
}

// SamplePolyCBD for kCount polynomials, whose random bytes start `stride` apart.
template <int kEta, int kCount>
class Noise {
 public:
  static_assert(kEta == 2 || kEta == 3);

  PQBATCH_INLINE Noise(const uint8_t* random, size_t stride) {
    for (int poly = 0; poly < kCount; ++poly, random += stride) {
      for (size_t i = 0; i < kBytes; i += sizeof(Lanes)) {
        auto bits = Load<Lanes>(random + i);
        if constexpr (kEta == 2) {  // No coefficient straddles lanes, so each sums four at once.
          const Lanes sums = (bits & 0x5555) + (bits >> 1 & 0x5555);
          bits = (sums & 0x3333) + 0x2222 - (sums >> 2 & 0x3333);
        }
        Store(&packed_[poly * kBytes + i], bits);
      }
    }
    Store(&packed_[kCount * kBytes], Lanes{});
  }

  PQBATCH_INLINE Lanes Get(int poly, int vector) const {
    const Lanes bits = Unpack<2 * kEta>(&packed_[poly * kBytes], vector);
    if constexpr (kEta == 2) return bits - 2;
    const Lanes sums = (bits & 0b001001) + (bits >> 1 & 0b001001) + (bits >> 2 & 0b001001);
    return (sums & 0b111) - (sums >> 3);
  }

 private:
  static constexpr size_t kBytes = EncodedBytes(2 * kEta);

  // For eta = 2, each coefficient plus 2. For eta = 3, the random bits as they came.
  alignas(Lanes) uint8_t packed_[kCount * kBytes + sizeof(Lanes)];
};

}  // namespace pqbatch::mlkem::PQBATCH_TARGET
