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

inline constexpr size_t kMaxLength = 40973;
inline constexpr size_t kMaxKeyWeight = 137;
inline constexpr size_t kMaxErrorWeight = 264;
inline constexpr int kCounterBits = 8;  // Of a decoder's counters and thresholds.

// If 2 has order r - 1 modulo r, then x^r - 1 has two irreducible factors, and each polynomial of
// odd weight under r has an inverse. So no key can spoil the inversion that its batch shares.
constexpr bool EveryKeyIsInvertible(const Params& params) {
  size_t order = 1;
  for (size_t power = 2; power != 1; power = 2 * power % params.length) ++order;
  return order == params.length - 1 && params.key_weight % 2 == 1;
}

constexpr bool IsSupported(const Params& params) {
  const ThresholdRule& rule = params.threshold;
  return EveryKeyIsInvertible(params) && params.length <= kMaxLength &&
         params.key_weight <= kMaxKeyWeight && params.error_weight <= kMaxErrorWeight &&
         rule.base + rule.slope * params.length < ThresholdRule::kScale << kCounterBits;
}

}  // namespace pqbatch::qcmdpc
