#include "core/math/qcmdpc/decoder.h"

#include <algorithm>

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"
#include "core/math/gf2x/inversion.h"

namespace pqbatch::qcmdpc {
namespace {

constexpr uint64_t kGrayMargin = 3;  // Spec: tau.

// No key can then spoil the inversion that its batch shares.
constexpr bool EveryKeyIsInvertible(const Params& params) {
  return gf2x::OddWeightsAreInvertible(params.length) && params.key_weight % 2 == 1;
}

constexpr bool IsSupported(const Params& params) {
  const ThresholdRule& rule = params.threshold;
  return gf2x::IsSupportedLength(params.length) && EveryKeyIsInvertible(params) &&
         params.key_weight <= gf2x::kMaxSparseWeight && params.error_weight <= kMaxErrorWeight &&
         rule.base + rule.slope * params.length < ThresholdRule::kScale << kCounterBits;
}

static_assert(kMaxErrorWeight <= gf2x::kMaxExponents);
static_assert(IsSupported(kBikeL1));
static_assert(IsSupported(kBikeL3));
static_assert(IsSupported(kBikeL5));
static_assert(IsSupported(kQcBits32749));

}  // namespace

uint64_t Threshold(const ThresholdRule& rule, uint64_t syndrome_weight) {
  // Long division, since the instruction's time depends on its operands.
  uint64_t remainder = rule.base + rule.slope * syndrome_weight;
  uint64_t quotient = 0;
  for (int bit = kCounterBits - 1; bit >= 0; --bit) {
    const uint64_t fits = ~MaskIfLess(remainder, ThresholdRule::kScale << bit);
    remainder -= fits & (ThresholdRule::kScale << bit);
    quotient |= fits & (uint64_t{1} << bit);
  }
  return Select(MaskIfLess(quotient, rule.least), rule.least, quotient);
}

Decoder::Decoder(const Params& params, Ring& ring, const SparseView& h0, const SparseView& h1,
                 Isa isa)
    : params_(params),
      kernels_(CounterKernelsFor(isa)),
      ring_(ring),
      counters_(kCounterBits * gf2x::PaddedWords(params.length)),
      syndrome_(ring.Zero()),
      error_{ring.Zero(), ring.Zero()},
      flips_{ring.Zero(), ring.Zero()} {
  for (const int half : {0, 1}) {
    const SparseView& sparse = half == 0 ? h0 : h1;
    ring.Read(sparse, key_[half]);
    ring.kernels().plan_walk(params.length, gf2x::ReadExponents(sparse.exponents),
                             gf2x::WalkPurpose::kCorrelation, walks_[half]);
  }
  EndStage("plan");
}

const Error& Decoder::Decode(const Polynomial& c0) {
  Start(c0);
  for (int iteration = 0; iteration < params_.iterations; ++iteration) {
    if (iteration == 0 && params_.algorithm == Algorithm::kBlackGrayFlip) {
      BlackGrayPasses();
    } else {
      PlainPass();
    }
  }
  return error_;
}

void Decoder::Start(const Polynomial& c0) {
  for (Polynomial& half : error_) std::fill(half.begin(), half.end(), 0);
  ring_.Multiply(key_[0], c0, syndrome_);
  syndrome_is_stale_ = false;
}

void Decoder::PlainPass() {
  BeginPass();
  const uint64_t threshold = CurrentThreshold();
  for (const int half : {0, 1}) {
    Count(half);
    AtLeast(threshold, flips_[half]);
  }
  EndPass();
}

void Decoder::BlackGrayPasses() {
  Error gray = {ring_.Zero(), ring_.Zero()};
  BeginPass();
  const uint64_t threshold = CurrentThreshold();
  for (const int half : {0, 1}) {
    Count(half);
    AtLeast(threshold, flips_[half]);
    AtLeast(threshold - kGrayMargin, gray[half]);
    gf2x::Add(flips_[half], gray[half]);
  }
  EndPass();
  const Error black = flips_;
  MaskedPass(black);
  MaskedPass(gray);
}

void Decoder::MaskedPass(const Error& candidates) {
  BeginPass();
  for (const int half : {0, 1}) {
    Count(half);
    Polynomial& flips = flips_[half];
    AtLeast((params_.key_weight + 1) / 2 + 1, flips);
    for (size_t i = 0; i < flips.size(); ++i) flips[i] &= candidates[half][i];
  }
  EndPass();
}

// The last pass needs no syndrome after it, so each pass pays for the one before.
void Decoder::BeginPass() {
  if (syndrome_is_stale_) {
    for (const int half : {0, 1}) {
      ring_.Multiply(key_[half], flips_[half], flips_[half]);
      gf2x::Add(flips_[half], syndrome_);
    }
  }
  EndStage("syndrome");
}

void Decoder::EndPass() {
  for (const int half : {0, 1}) gf2x::Add(flips_[half], error_[half]);
  syndrome_is_stale_ = true;
  EndStage("counters");
}

uint64_t Decoder::CurrentThreshold() const {
  return Threshold(params_.threshold, ring_.Weight(syndrome_));
}

void Decoder::Count(int half) {
  kernels_.count(params_.length, walks_[half], syndrome_.data(), counters_.data(), ring_.scratch());
}

void Decoder::AtLeast(uint64_t threshold, Polynomial& out) const {
  kernels_.at_least(params_.length, counters_.data(), threshold, out.data());
}

}  // namespace pqbatch::qcmdpc
