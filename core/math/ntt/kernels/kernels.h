// The vector code under transform.h, which gives the contracts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/dispatch.h"

namespace pqbatch::ntt {

inline constexpr size_t kMaxLength = 1024;
inline constexpr size_t kMaxLanes = 32;

// Layer l has 2^l multipliers, which repeat until they fill the widest vector.
[[gnu::always_inline]] constexpr size_t Period(int layer) {
  return layer < 5 ? kMaxLanes : size_t{1} << layer;
}
[[gnu::always_inline]] constexpr size_t LayerStart(int layer) {
  return layer < 5 ? layer * kMaxLanes : 4 * kMaxLanes + Period(layer);
}

// For Montgomery's reduction, which divides by R = 2^16.
struct alignas(64) Multipliers {
  int16_t times_r[LayerStart(10)];  // Of least magnitude.
  int16_t over_q[LayerStart(10)];   // times_r / q, modulo R.
};

struct Tables {
  int q;
  int q_inverse;   // Modulo R.
  int reciprocal;  // 2^15 / q, to the nearest.
  int layers;
  Multipliers forward;
  Multipliers inverse;
};

struct Kernels {
  void (*forward)(const Tables&, const int16_t* in, int16_t* out);
  void (*inverse)(const Tables&, int16_t* values);  // But for a factor of n.
  // The sum of `count` products, over R.
  void (*inner_product)(const Tables&, const int16_t* a, const int16_t* b, size_t count,
                        int16_t* out);
  // Multiplies by factor / R, and leaves 0 to q - 1.
  void (*scale)(const Tables&, int factor, int16_t* values);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::ntt
