#include <utility>

#include "core/base/bytes.h"
#include "core/simd/kernels/kernels.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::simd::PQBATCH_TARGET {
namespace {

using Ints32 = int32_t __attribute__((vector_size(sizeof(Words))));
using Ints64 = int64_t __attribute__((vector_size(sizeof(Words))));

// All ones where a > b. Not every target compares 64-bit lanes, so those subtract.
PQBATCH_INLINE Ints32 Greater(Ints32 a, Ints32 b) { return a > b; }
PQBATCH_INLINE Ints64 Greater(Ints64 a, Ints64 b) {
#if defined(__AVX2__)
  return a > b;
#else
  // Where the signs differ, the difference may overflow, and b's sign is the answer.
  return Ints64(-(Blend(Words(a ^ b), Words(b), Words(b) - Words(a)) >> 63));
#endif
}

// Leaves the smaller of each two lanes in a, and the larger in b.
template <typename V>
PQBATCH_INLINE void Order(V& a, V& b) {
#if defined(__AVX2__)
  if constexpr (sizeof a[0] == 4) {  // Each is one instruction.
    const V smaller = a < b ? a : b;
    b = a < b ? b : a;
    a = smaller;
    return;
  }
#endif
  const V difference = (a ^ b) & Greater(a, b);
  a ^= difference;
  b ^= difference;
}

template <typename T, typename V>
class BitonicSorter {
 public:
  static void Sort(T* values, size_t count, size_t lists) {
    for (size_t run = 2 * lists; run <= count; run *= 2) {
      for (size_t gap = run / 2; gap >= lists && gap >= kLanes; gap /= 2) {
        CompareVectors(values, count, run, gap);
      }
      if (lists >= kLanes) continue;
      for (size_t i = 0; i < count; i += kLanes) {
        const V descending = ((Indices(kEachLane) + static_cast<T>(i)) & static_cast<T>(run));
        Store(values + i,
              CompareLanes<kLanes / 2>(Load<V>(values + i), Greater(descending, V{}), run, lists));
      }
    }
  }

 private:
  static constexpr size_t kLanes = sizeof(V) / sizeof(T);
  static constexpr auto kEachLane = std::make_index_sequence<kLanes>();

  template <size_t... kLane>
  PQBATCH_INLINE static V Indices(std::index_sequence<kLane...>) {
    return V{kLane...};
  }

  template <size_t kGap, size_t... kLane>
  PQBATCH_INLINE static V Partners(V v, std::index_sequence<kLane...>) {
    return __builtin_shufflevector(v, v, (kLane ^ kGap)...);
  }

  // Runs of length `run` go up and down in turn.
  static void CompareVectors(T* values, size_t count, size_t run, size_t gap) {
    for (size_t start = 0; start < count; start += 2 * gap) {
      T* const low = values + start + (start & run ? gap : 0);
      T* const high = values + start + (start & run ? 0 : gap);
      for (size_t i = 0; i < gap; i += kLanes) {
        V a = Load<V>(low + i);
        V b = Load<V>(high + i);
        Order(a, b);
        Store(low + i, a);
        Store(high + i, b);
      }
    }
  }

  template <size_t kGap>
  PQBATCH_INLINE static V CompareLanes(V v, V descending, size_t run, size_t lists) {
    if (kGap < run && kGap >= lists) {
      V larger = Partners<kGap>(v, kEachLane);
      const V keeps_larger = descending ^ Greater(Indices(kEachLane) & static_cast<T>(kGap), V{});
      Order(v, larger);
      v = V(Blend(Words(keeps_larger), Words(larger), Words(v)));
    }
    if constexpr (kGap > 1) return CompareLanes<kGap / 2>(v, descending, run, lists);
    return v;
  }
};

}  // namespace

const SortKernels kSortKernels = {.sort32 = BitonicSorter<int32_t, Ints32>::Sort,
                                  .sort64 = BitonicSorter<int64_t, Ints64>::Sort};

}  // namespace pqbatch::simd::PQBATCH_TARGET
