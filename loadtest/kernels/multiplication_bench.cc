// Prints what a sparse product costs beside a dense one, which decides Kernels::sparse_is_faster.
//
//   bazel run //loadtest/kernels:multiplication_bench
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdint>

#include "core/base/random.h"
#include "core/base/stage_timer.h"
#include "core/math/gf2x/ring.h"
#include "core/math/qcmdpc/params.h"
#include "core/math/qcmdpc/sample.h"
#include "core/simd/isa.h"

namespace pqbatch::qcmdpc {
namespace {

constexpr int kTurns = 100;

// The least time of one call so far.
struct Best {
  template <typename Work>
  void Time(Work work) {
    constexpr int kCalls = 3;
    const uint64_t start = Cycles();
    for (int call = 0; call < kCalls; ++call) work();
    cycles = std::min(cycles, (Cycles() - start) / kCalls);
  }

  uint64_t cycles = UINT64_MAX;
};

void PrintRow(const Params& params, Isa isa) {
  gf2x::Ring ring(params.length, isa);
  const gf2x::Kernels& kernels = ring.kernels();
  const size_t r = params.length;
  const gf2x::Exponents exponents = Sample(RandomSecret(4 * params.key_weight), r, isa);
  gf2x::Polynomial sparse = ring.Zero();
  ring.Expand(exponents, 0, sparse);
  gf2x::Polynomial a = ring.Read(RandomSecret(params.polynomial_bytes()));
  gf2x::Walk walk;
  Best dense, plan, walked;
  for (int turn = 0; turn < kTurns; ++turn) {
    dense.Time([&] { ring.Multiply(sparse, a, a); });
    plan.Time([&] { kernels.plan_walk(r, exponents, gf2x::WalkPurpose::kProduct, walk); });
    walked.Time([&] { kernels.multiply_sparse(r, walk, a.data(), a.data(), ring.scratch()); });
  }
  absl::PrintF("%6d  %-12s %9d %9d %9d  %s\n", r, ExactIsaName(isa), dense.cycles, walked.cycles,
               plan.cycles, kernels.sparse_is_faster ? "sparse" : "dense");
}

}  // namespace
}  // namespace pqbatch::qcmdpc

int main() {
  namespace qcmdpc = pqbatch::qcmdpc;
  absl::PrintF("Time-stamp cycles (nanoseconds off x86-64). A sparse factor is planned once.\n");
  absl::PrintF("%6s  %-12s %9s %9s %9s  %s\n", "r", "isa", "dense", "sparse", "plan", "in use");
  for (const qcmdpc::Params* params :
       {&qcmdpc::kBikeL1, &qcmdpc::kBikeL3, &qcmdpc::kQcBits32749, &qcmdpc::kBikeL5}) {
    for (const pqbatch::Isa isa : pqbatch::SupportedIsas()) qcmdpc::PrintRow(*params, isa);
  }
}
