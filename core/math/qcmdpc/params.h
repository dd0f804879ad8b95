// The QC-MDPC parameter sets.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"

namespace pqbatch::qcmdpc {

enum class Algorithm {
  kBlackGrayFlip,  // BIKE's: two more passes follow the first, over the doubtful positions alone.
  kPlain,
};

// A pass flips where a counter reaches max(least, (base + slope * syndrome weight) / kScale).
struct ThresholdRule {
  static constexpr uint64_t kScale = 100'000'000;
  uint64_t base;
  uint64_t slope;
  uint64_t least;
};

struct Params {
  size_t length;        // Spec: r. Polynomials are taken modulo x^r - 1.
  size_t key_weight;    // Spec: d, of each of h0 and h1.
  size_t error_weight;  // Spec: t, of e0 and e1 together.
  Algorithm algorithm;
  int iterations;
  ThresholdRule threshold;

  constexpr size_t polynomial_bytes() const { return DivideRoundingUp(length, 8); }
};

inline constexpr Params kBikeL1{
    12323, 71, 134, Algorithm::kBlackGrayFlip, 5, {1'353'000'000, 697'220, 36}};
inline constexpr Params kBikeL3{
    24659, 103, 199, Algorithm::kBlackGrayFlip, 5, {1'525'880'000, 526'500, 52}};
inline constexpr Params kBikeL5{
    40973, 137, 264, Algorithm::kBlackGrayFlip, 5, {1'787'850'000, 402'312, 69}};

// Its threshold is 17.489 + 0.0043536 * weight, rounded up.
inline constexpr Params kQcBits32749{
    32749, 137,
    264,   Algorithm::kPlain,
    11,    {1'748'900'000 + ThresholdRule::kScale - 1, 435'360, 0}};

inline constexpr size_t kMaxErrorWeight = 264;
inline constexpr int kCounterBits = 8;  // Of a decoder's counters and thresholds.

}  // namespace pqbatch::qcmdpc
