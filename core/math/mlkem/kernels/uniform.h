// Rejection sampling of the matrix, all of which is public. Only for the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "core/math/mlkem/kernels/coding.h"
#include "core/math/mlkem/kernels/kernels.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {

// For each set of eight lanes, the byte shuffle that moves its members to the front.
struct FrontShuffles {
  alignas(16) uint16_t of[256][8];
};
inline constexpr FrontShuffles kFrontShuffles = []() consteval {
  FrontShuffles shuffles{};
  for (int set = 0; set < 256; ++set) {
    for (int lane = 0, kept = 0; lane < 8; ++lane) {
      if (set >> lane & 1) shuffles.of[set][kept++] = 0x0100 + 0x0202 * lane;
    }
  }
  return shuffles;
}();

inline constexpr int kBlockCandidates = kStreamBlockBytes / 3 * 2;

// Writes those of a block's candidates that are under q, and returns how many they are. `out` has
// room for all, and for a vector more. The vector code does all its loads first, since a load can
// wait for an earlier store whose address is still being counted.
PQBATCH_INLINE size_t KeepReduced(const uint8_t* block, uint16_t* out) {
  size_t kept = 0;
#if defined(__AVX512VBMI2__)
  static_assert(kBlockCandidates == 3 * 32 + 16);
  __m512i fronts[4];
  __mmask32 sets[4];
  PQBATCH_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto candidates = __m512i(Unpack<12>(block, i));
    sets[i] = _mm512_mask_cmplt_epi16_mask(i < 3 ? ~0U : 0xffff, candidates, __m512i(Splat(kQ)));
    fronts[i] = _mm512_mask_compress_epi16(candidates, sets[i], candidates);
  }
#elif defined(__AVX2__)
  __m128i fronts[kBlockCandidates / 8];
  uint32_t sets[kBlockCandidates / 8];
  PQBATCH_UNROLL
  for (int i = 0; i < kBlockCandidates / 8; i += 2) {
    const Lanes candidates = Unpack<12>(block, 8 * i / kLanes);
    const auto some =
        Load<__m256i>(reinterpret_cast<const uint16_t*>(&candidates) + 8 * i % kLanes);
    const __m256i under = _mm256_cmpgt_epi16(_mm256_set1_epi16(kQ), some);
    const uint32_t both = _mm256_movemask_epi8(_mm256_packs_epi16(under, __m256i{}));
    sets[i] = both & 0xff;
    sets[i + 1] = both >> 16;
    fronts[i] =
        _mm_shuffle_epi8(_mm256_castsi256_si128(some), Load<__m128i>(kFrontShuffles.of[sets[i]]));
    fronts[i + 1] = _mm_shuffle_epi8(_mm256_extracti128_si256(some, 1),
                                     Load<__m128i>(kFrontShuffles.of[sets[i + 1]]));
  }
#endif
#if defined(__AVX2__)
  PQBATCH_UNROLL
  for (size_t i = 0; i < sizeof sets / sizeof sets[0]; ++i) {
    Store(out + kept, fronts[i]);
    kept += __builtin_popcount(sets[i]);
  }
#else
  for (int i = 0; i < kBlockCandidates; i += 2, block += 3) {
    const uint32_t pair = Load<uint32_t>(block);
    for (const uint32_t candidate : {pair & 0xfff, pair >> 12 & 0xfff}) {
      out[kept] = candidate;
      kept += candidate < kQ;
    }
  }
#endif
  return kept;
}

// Algorithm 7.
inline bool SampleUniform(const uint8_t* stream, size_t size, Poly& ntt) {
  uint16_t accepted[kDegree + kBlockCandidates + kLanes];
  for (size_t at = 0, kept = 0; kept < kDegree; at += kStreamBlockBytes) {
    if (at == size) return false;
    kept += KeepReduced(stream + at, &accepted[kept]);
  }
  PQBATCH_UNROLL
  for (int i = 0; i < kVectors; ++i) StoreLanes(ntt, i, Load<Lanes>(&accepted[i * kLanes]));
  return true;
}

}  // namespace pqbatch::mlkem::PQBATCH_TARGET
