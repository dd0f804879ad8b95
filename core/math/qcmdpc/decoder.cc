#include "core/math/qcmdpc/decoder.h"

#include <algorithm>

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"

namespace pqbatch::qcmdpc {
namespace {

constexpr uint64_t kGrayMargin = 3;  // Spec: tau.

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

Decoder::Decoder(Ring& ring, const SparseView& h0, const SparseView& h1)
    : ring_(ring),
      counters_(kCounterBits * PaddedWords(ring.params().length)),
      syndrome_(ring.Zero()),
      error_{ring.Zero(), ring.Zero()},
      flips_{ring.Zero(), ring.Zero()} {
  for (const int half : {0, 1}) {
    const SparseView& sparse = half == 0 ? h0 : h1;
    ring.Read(sparse, key_[half]);
    ring.kernels().plan_walk(ring.params().length, ReadExponents(sparse.exponents),
                             WalkPurpose::kCounters, walks_[half]);
  }
  EndStage("plan");
}

const Error& Decoder::Decode(const Polynomial& c0) {
  Start(c0);
  for (int iteration = 0; iteration < ring_.params().iterations; ++iteration) {
    if (iteration == 0 && ring_.params().algorithm == Algorithm::kBlackGrayFlip) {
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
    Add(flips_[half], gray[half]);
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
    AtLeast((ring_.params().key_weight + 1) / 2 + 1, flips);
    for (size_t i = 0; i < flips.size(); ++i) flips[i] &= candidates[half][i];
  }
  EndPass();
}

// The last pass needs no syndrome after it, so each pass pays for the one before.
void Decoder::BeginPass() {
  if (syndrome_is_stale_) {
    for (const int half : {0, 1}) {
      ring_.Multiply(key_[half], flips_[half], flips_[half]);
      Add(flips_[half], syndrome_);
    }
  }
  EndStage("syndrome");
}

void Decoder::EndPass() {
  for (const int half : {0, 1}) Add(flips_[half], error_[half]);
  syndrome_is_stale_ = true;
  EndStage("counters");
}

uint64_t Decoder::CurrentThreshold() const {
  return Threshold(ring_.params().threshold, ring_.Weight(syndrome_));
}

void Decoder::Count(int half) {
  ring_.kernels().count(ring_.params().length, walks_[half], syndrome_.data(), counters_.data(),
                        ring_.scratch());
}

void Decoder::AtLeast(uint64_t threshold, Polynomial& out) const {
  ring_.kernels().at_least(ring_.params().length, counters_.data(), threshold, out.data());
}

}  // namespace pqbatch::qcmdpc
