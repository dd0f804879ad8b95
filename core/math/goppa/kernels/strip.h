// A strip of a syndrome, in registers.
#pragma once

#include <cstddef>

#include "core/math/goppa/kernels/kernels.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

class StripSum {
 public:
  PQBATCH_INLINE StripSum() : parts_{} {}
  PQBATCH_INLINE explicit StripSum(const Strip& strip) {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kParts; ++i) parts_[i] = Part(strip, i);
  }

  PQBATCH_INLINE void Add(const Strip& strip) {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kParts; ++i) parts_[i] ^= Part(strip, i);
  }

  PQBATCH_INLINE void StoreTo(Strip& strip) const {
    PQBATCH_UNROLL
    for (size_t i = 0; i < kParts; ++i) reinterpret_cast<simd::Words*>(strip.words)[i] = parts_[i];
  }

 private:
  static constexpr size_t kParts = sizeof(Strip) / sizeof(simd::Words);

  PQBATCH_INLINE static simd::Words Part(const Strip& strip, size_t i) {
    return reinterpret_cast<const simd::Words*>(strip.words)[i];
  }

  simd::Words parts_[kParts];
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
