// Between rows (one bit string per lane) and planes (one vector per bit position). Lane i is bit
// i mod 64 of word i / 64. Only for kernels. The contents may be secret.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/bytes.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::simd::PQBATCH_TARGET {

template <typename V>
inline constexpr size_t kLaneCount = 8 * sizeof(V);

// Three of the six steps of a transposition, on eight vectors that are kStride apart.
template <int kStride, typename V>
PQBATCH_INLINE void TransposeEight(const V* in, V* out) {
  V v[8];
  PQBATCH_UNROLL
  for (int i = 0; i < 8; ++i) v[i] = in[i * kStride];
  PQBATCH_UNROLL
  for (int step = 1; step < 8; step *= 2) {
    const int shift = step * kStride;
    const V low = Broadcast<V>(~uint64_t{0} / ((uint64_t{1} << shift) + 1));  // 0x5555, 0x3333...
    PQBATCH_UNROLL
    for (int i = 0; i < 8; ++i) {
      if (i & step) continue;
      const V first = v[i];
      v[i] = Blend(low, first, v[i + step] << shift);
      v[i + step] = Blend(low, first >> shift, v[i + step]);
    }
  }
  PQBATCH_UNROLL
  for (int i = 0; i < 8; ++i) out[i * kStride] = v[i];
}

// Transposes the 64 x 64 bit matrix in each word position of 64 vectors. `out` may be `in`.
template <typename V>
[[gnu::noinline]] void Transpose64(const V* in, V* out) {
  for (int i = 0; i < 8; ++i) TransposeEight<8>(in + i, out + i);
  for (int i = 0; i < 64; i += 8) TransposeEight<1>(out + i, out + i);
}

// Fills the first `count` rows from planes 0 .. 8 * rows.size - 1. Reads on to a multiple of 64.
template <typename V>
void PlanesToRows(const V* planes, MutableRows rows, size_t count) {
  V block[64];
  for (size_t offset = 0; offset < rows.size; offset += 8) {
    Transpose64(planes + 8 * offset, block);
    for (size_t first = 0; first < count; first += 64) {
      const uint8_t* from = reinterpret_cast<const uint8_t*>(block) + first / 8;
      const size_t size = rows.size - offset;
      const size_t last = count - first < 64 ? count : first + 64;
      for (size_t lane = first; lane < last; ++lane, from += sizeof(V)) {
        if (size >= 8) {
          std::memcpy(rows[lane] + offset, from, 8);
        } else if (size == 4) {
          std::memcpy(rows[lane] + offset, from, 4);
        } else {
          std::memcpy(rows[lane] + offset, from, size);
        }
      }
    }
  }
}

// Makes 64 planes from the word at `offset` in each of kLaneCount<V> rows.
template <typename V>
void RowsToPlanes(Rows rows, size_t offset, V* planes) {
  for (size_t i = 0; i < 64; ++i) {
    V words;
    PQBATCH_UNROLL
    for (size_t w = 0; w < kWordCount<V>; ++w) words[w] = Load<uint64_t>(rows[64 * w + i] + offset);
    planes[i] = words;
  }
  Transpose64(planes, planes);
}

}  // namespace pqbatch::simd::PQBATCH_TARGET
