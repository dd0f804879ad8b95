// The batch path: one received word per lane.

// These two passes reorder the circuits until they no longer fit the registers.
#if !defined(__clang__)
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter")
#endif

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/base/secret.h"
#include "core/base/stage_timer.h"
#include "core/math/goppa/kernels/batch_locator.h"
#include "core/math/goppa/kernels/batch_permute.h"
#include "core/math/goppa/kernels/batch_roots.h"
#include "core/math/goppa/kernels/batch_syndrome.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/simd/kernels/transpose.h"

namespace pqbatch::goppa::PQBATCH_TARGET {
namespace {

// 256 lanes. Portable code takes them in two halves, each of which fits a register.
#if defined(__AVX2__)
using Lanes = simd::Words4;
#else
using Lanes = simd::Words2;
#endif

template <int M>
void FindRoots(const Params& params, const Strip* syndromes, size_t count,
               const uint8_t* swap_bytes, MutableRows roots, uint64_t* full_length) {
  using E = Element<M, Lanes>;
  const size_t t = params.error_weight;
  const Scratch<E> elements(5 * t + 3);
  E* const reversed = elements.data();
  E* const connection = reversed + 2 * t;

  SliceSyndromes(syndromes, 2 * t, reversed);
  EndStage("syndrome");

  const Lanes full = FindConnection(reversed, t, connection, connection + t + 1);
  for (size_t i = 0; i < count; ++i) full_length[i] = MaskFromBit(full[i / 64] >> i % 64);
  EndStage("locator");

  const Scratch<Lanes> planes(size_t{1} << M);
  BatchRoots<M, Lanes>(t).Find(connection, planes.data());
  EndStage("roots");

  if (swap_bytes != nullptr) Permute<M>(swap_bytes, planes.data());
  simd::PlanesToRows(planes.data(), roots, count);
}

}  // namespace

const BatchKernels kBatchKernels = {
    .lanes = simd::kLaneCount<Lanes>,
    .add_syndromes = AddSyndromes,
    .find_roots =
        [](const Params& params, const Strip* syndromes, size_t count, const uint8_t* swap_bytes,
           MutableRows roots, uint64_t* full_length) {
          (params.field_bits == 12 ? FindRoots<12> : FindRoots<13>)(params, syndromes, count,
                                                                    swap_bytes, roots, full_length);
        },
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
