// The bit-flipping decoder. The key, the error and whether decoding succeeds are all secret.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/secret.h"
#include "core/math/gf2x/ring.h"
#include "core/math/qcmdpc/kernels/kernels.h"
#include "core/math/qcmdpc/params.h"

namespace pqbatch::qcmdpc {

using gf2x::Polynomial;
using gf2x::Ring;
using gf2x::SparseView;

using Error = std::array<Polynomial, 2>;  // Spec: e0 and e1.

uint64_t Threshold(const ThresholdRule& rule, uint64_t syndrome_weight);

// Serves one thread, as its ring does, and belongs on a stack that is wiped.
class Decoder {
 public:
  Decoder(const Params& params, Ring& ring, const SparseView& h0, const SparseView& h1, Isa isa);

  // Runs every pass of the parameter set on c0 = e0 + e1 * h, and returns the error that it ends
  // with, right or wrong. The result lasts until the next call.
  const Error& Decode(const Polynomial& c0);

  // The parts of the plain algorithm, to study it: Start, then any number of passes.
  void Start(const Polynomial& c0);
  void PlainPass();
  const Error& error() const { return error_; }

 private:
  void BlackGrayPasses();
  void MaskedPass(const Error& candidates);

  void BeginPass();
  void EndPass();
  uint64_t CurrentThreshold() const;
  void Count(int half);
  void AtLeast(uint64_t threshold, Polynomial& out) const;

  const Params& params_;
  const CounterKernels& kernels_;
  Ring& ring_;
  std::array<gf2x::SparseFactor, 2> key_;
  std::array<gf2x::Walk, 2> walks_;
  Scratch<uint64_t> counters_;
  Polynomial syndrome_;
  Error error_;
  Error flips_;                     // Of the latest pass.
  bool syndrome_is_stale_ = false;  // Whether it has yet to take in flips_.
};

}  // namespace pqbatch::qcmdpc
