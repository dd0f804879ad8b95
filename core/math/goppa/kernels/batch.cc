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
constexpr size_t kLanes = simd::kLaneCount<Lanes>;

template <int M>
void DecodeGroup(const DecodingTables& tables, const ByteView* words, size_t count,
                 MutableRows roots, uint64_t* full_length) {
  using E = Element<M, Lanes>;
  const size_t t = tables.params.error_weight;
  const Scratch<E> elements(5 * t + 3);
  E* const syndromes = elements.data();
  E* const connection = syndromes + 2 * t;

  Scratch<BatchSyndrome<M, Lanes>>()->Compute(tables, words, count, syndromes);
  EndStage("syndrome");

  const Lanes full = FindConnection(syndromes, t, connection, connection + t + 1);
  for (size_t i = 0; i < count; ++i) full_length[i] = MaskFromBit(full[i / 64] >> i % 64);
  EndStage("locator");

  const Scratch<Lanes> planes(size_t{1} << M);
  BatchRoots<M, Lanes>(t).Find(connection, planes.data());
  EndStage("roots");

  Permute<M>(tables.swap_bytes, planes.data());
  simd::PlanesToRows(planes.data(), roots, count);
}

void Decode(const DecodingTables& tables, const ByteView* words, size_t count, MutableRows roots,
            uint64_t* full_length) {
  const auto decode_group = tables.params.field_bits == 12 ? DecodeGroup<12> : DecodeGroup<13>;
  for (size_t first = 0; first < count; first += kLanes) {
    decode_group(tables, words + first, count - first < kLanes ? count - first : kLanes,
                 {roots[first], roots.stride, roots.size}, full_length + first);
    EndStage("permute");
  }
}

}  // namespace

const BatchKernels kBatchKernels = {.lanes = kLanes, .decode = Decode};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
