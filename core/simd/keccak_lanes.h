// Keccak as kernels call it, without dispatch. Link //core/simd:keccak.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/simd/keccak.h"
#include "core/simd/lanes.h"

namespace pqbatch::simd::PQBATCH_TARGET {

// As HashRows in keccak.h.
void HashRowsHere(Sponge sponge, Rows in, MutableRows out, size_t count);

}  // namespace pqbatch::simd::PQBATCH_TARGET
