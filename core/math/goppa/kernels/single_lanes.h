// Moving values between the 256 lanes of a vector. Distances are public.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/kernels.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Ones in the lanes whose number has this bit clear.
PQBATCH_INLINE Words4 LowerLanes(int bit) {
  constexpr uint64_t kAll = ~uint64_t{0};
  constexpr uint64_t kInWord[] = {kAll / 3,     kAll / 5,       kAll / 0x11,
                                  kAll / 0x101, kAll / 0x10001, kAll / 0x100000001};
  if (bit == 7) return Words4{kAll, kAll, 0, 0};
  if (bit == 6) return Words4{kAll, 0, kAll, 0};
  return simd::Broadcast<Words4>(kInWord[bit]);
}

// Ones in the first `count` lanes.
PQBATCH_INLINE Words4 FirstLanes(size_t count) {
  Words4 mask{};
  for (size_t word = 0; word < 4 && 64 * word < count; ++word) {
    mask[word] = count >= 64 * (word + 1) ? ~uint64_t{0} : (uint64_t{1} << count % 64) - 1;
  }
  return mask;
}

// Lane i gets the lane whose number differs from i in this bit alone.
PQBATCH_INLINE Words4 FlipLanes(Words4 v, int bit) {
  if (bit == 7) return __builtin_shufflevector(v, v, 2, 3, 0, 1);
  if (bit == 6) return __builtin_shufflevector(v, v, 1, 0, 3, 2);
  return simd::Blend(LowerLanes(bit), v >> (1 << bit), v << (1 << bit));
}

// Swaps the lanes of `low` whose number has this bit set with the lanes of `high` that lack it.
// So the bit and the choice between the two elements trade meanings.
template <int M>
[[gnu::noinline]] void ExchangeLanes(int bit, Element<M, Words4>& low, Element<M, Words4>& high) {
  const Words4 lower = LowerLanes(bit);
  PQBATCH_UNROLL
  for (int b = 0; b < M; ++b) {
    const Words4 x = low[b];
    const Words4 y = high[b];
    if (bit == 7) {
      low[b] = __builtin_shufflevector(x, y, 0, 1, 4, 5);
      high[b] = __builtin_shufflevector(x, y, 2, 3, 6, 7);
    } else if (bit == 6) {
      low[b] = __builtin_shufflevector(x, y, 0, 4, 2, 6);
      high[b] = __builtin_shufflevector(x, y, 1, 5, 3, 7);
    } else {
      const Words4 change = ((x >> (1 << bit)) ^ y) & lower;
      low[b] = x ^ (change << (1 << bit));
      high[b] = y ^ change;
    }
  }
}

// Lane i gets lane last - i, and the lanes past `last` get zero.
PQBATCH_INLINE Words4 ReverseLanes(Words4 v, size_t last) {
  PQBATCH_UNROLL
  for (int bit = 0; bit < 8; ++bit) v = FlipLanes(v, bit);
  uint64_t words[8] = {};
  std::memcpy(words, &v, sizeof(v));
  const size_t skip = 255 - last;
  return (Load<Words4>(words + skip / 64) >> skip % 64) |
         (Load<Words4>(words + skip / 64 + 1) << 1 << (63 - skip % 64));
}

template <int M>
PQBATCH_INLINE Element<M, Words4> LoadElement(const SlicedElements& stored) {
  Element<M, Words4> element;
  PQBATCH_UNROLL
  for (int b = 0; b < M; ++b) element[b] = Load<Words4>(stored.planes[b]);
  return element;
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
