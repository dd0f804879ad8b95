#include "core/math/qcmdpc/kernels.h"

#include "core/math/qcmdpc/carryless.h"
#include "core/math/qcmdpc/target.h"

namespace pqbatch::qcmdpc::PQBATCH_TARGET {

const Kernels kKernels = {
    .sparse_is_faster = !kHasCarrylessMultiply,
    .multiply = Multiply,
    .square_repeatedly = SquareRepeatedly,
    .weight = Weight,
    .sample = Sample,
    .expand = Expand,
    .plan_walk = PlanWalk,
    .multiply_sparse = MultiplySparse,
    .count = Count,
    .at_least = AtLeast,
};

}  // namespace pqbatch::qcmdpc::PQBATCH_TARGET
