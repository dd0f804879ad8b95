#include "core/math/gf2x/kernels/kernels.h"

#include "core/math/gf2x/kernels/carryless.h"
#include "core/math/gf2x/kernels/target.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

const Kernels kKernels = {
    .sparse_is_faster = !kHasCarrylessMultiply,
    .multiply = Multiply,
    .square_repeatedly = SquareRepeatedly,
    .weight = Weight,
    .expand = Expand,
    .plan_walk = PlanWalk,
    .multiply_sparse = MultiplySparse,
};

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
