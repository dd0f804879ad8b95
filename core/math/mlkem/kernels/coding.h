// Between bytes and vectors of coefficients: FIPS 203, section 4.2. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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

// Pair i holds byte i.
PQBATCH_INLINE LanePairs WidenBytes(const uint8_t* bytes) {
#if defined(__AVX512F__)
  return LanePairs(_mm512_maskz_cvtepu8_epi32(0xffff, Load<__m128i>(bytes)));
#elif defined(__AVX2__)
  return LanePairs(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)));
#else
  return LanePairs{bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

// One vector of ByteDecode. Reads up to a vector's size past the end of the polynomial.
template <int kBits>
PQBATCH_INLINE Lanes Unpack(const uint8_t* poly, int vector) {
  const uint8_t* const bytes = poly + vector * (kLanes / 8 * kBits);
  if constexpr (kBits == 4) {
    const LanePairs pairs = WidenBytes(bytes);
    return Lanes((pairs | pairs << 12) & 0x000f000f);
  } else if constexpr (kBits != 11) {
    // Multiplying shifts each lane by its own distance.
    constexpr auto kToTop = [](int i) { return 1 << (16 - kBits - i * kBits % 8); };
    return (LoadWindows<kBits, 0>(bytes) * ConstantLanes<kToTop>()) >> (16 - kBits);
  } else {  // A number may touch three bytes.
    const Lanes shift = ConstantLanes<[](int i) { return 1 << (8 - i * kBits % 8); }>();
    const Lanes low = (LoadWindows<kBits, 0>(bytes) * shift) >> 8;
    return (low | LoadWindows<kBits, 1>(bytes) * shift) & Splat((1 << kBits) - 1);
  }
}

// ByteEncode of numbers under 2^kBits. Returns the end of what it wrote.
template <int kBits>
[[gnu::noinline]] uint8_t* Pack(const LanePoly& poly, uint8_t* out) {
  uint64_t fours[kDegree / 4];
  for (int i = 0; i < kVectors; ++i) {
    const auto twos = simd::Words(
        MultiplyPairs(poly[i], ConstantLanes<[](int lane) { return 1 << lane % 2 * kBits; }>()));
    Store(&fours[i * kLanes / 4], (twos & 0xffffffff) | twos >> 32 << 2 * kBits);
  }
  // Eight numbers fill kBits bytes. A store spills over into the place of the next, but for the
  // last.
  constexpr int kEights = kDegree / 8;
  PQBATCH_UNROLL
  for (int i = 0; i < kEights; ++i) {
    const uint64_t low = fours[2 * i] | fours[2 * i + 1] << 4 * kBits;
    const uint64_t high = fours[2 * i + 1] >> (64 - 4 * kBits);
    const bool last = i == kEights - 1;
    std::memcpy(out + i * kBits, &low, last && kBits < 8 ? kBits : 8);
    if constexpr (kBits > 8) std::memcpy(out + i * kBits + 8, &high, last ? kBits - 8 : 4);
  }
  return out + EncodedBytes(kBits);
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
  return MultiplyRounded(y << (15 - kBits), Splat(kQ));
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
