#include "core/math/hqc/kernels/kernels.h"

#include "core/math/hqc/kernels/reed_muller.h"
#include "core/math/hqc/kernels/reed_solomon.h"

namespace pqbatch::hqc::PQBATCH_TARGET {

const Kernels kKernels = {
    .write_parity = WriteParity,
    .correct = Correct,
    .add_blocks = AddBlocks,
    .decode_blocks = DecodeBlocks,
};

}  // namespace pqbatch::hqc::PQBATCH_TARGET
