// Faults made on purpose, so that every run shows that its checker can fail.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/dispatch.h"

namespace pqbatch::checks {

inline constexpr size_t kPlantSecretBytes = 32;

// They are kernels, so that each instruction set's own instructions hold the fault.
struct PlantKernels {
  using Plant = void (*)(const uint8_t* secret);
  Plant branch;
  Plant index;
  Plant gather;
  Plant divide;
  Plant leave_on_stack;
  Plant leave_in_heap;
};
PQBATCH_DECLARE_KERNELS(PlantKernels)

}  // namespace pqbatch::checks
