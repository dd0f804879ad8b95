#include "core/math/gf2x/kernels/kernels.h"

#include "core/math/gf2x/kernels/carryless.h"
#include "core/math/gf2x/kernels/target.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

const Kernels kKernels = {
    .vector_words = simd::kWordCount<simd::Words>,
    .sparse_is_faster = !kHasCarrylessMultiply,
    .multiply = Multiply,
    .fix_factor = FixFactor,
    .evaluate = EvaluateAtPoints,
    .add_product = AddProduct,
    .square_repeatedly = SquareRepeatedly,
    .weight = Weight,
    .expand = Expand,
    .sample = Sample,
    .plan_walk = PlanWalk,
    .multiply_sparse = MultiplySparse,
};

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
