// One instruction set's kernels, whose contracts are in kernels.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/gf2x/kernels/kernels.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

void Multiply(size_t length, const uint64_t* a, const uint64_t* b, uint64_t* out,
              uint64_t* scratch);
void FixFactor(const Cut& cut, const uint64_t* a, uint64_t* factor, uint64_t* scratch);
void EvaluateAtPoints(const Cut& cut, const uint64_t* b, uint64_t* values, uint64_t* scratch);
void AddProduct(const Cut& cut, const uint64_t* factor, const uint64_t* values, uint64_t* sum,
                uint64_t* scratch);
void SquareRepeatedly(size_t length, size_t inverse_power, const uint64_t* a, uint64_t* out,
                      uint64_t* scratch);
uint64_t Weight(size_t length, const uint64_t* a);
void Expand(size_t length, const Exponents& exponents, size_t first, uint64_t* out);
void Sample(const uint8_t* random, size_t count, size_t limit, WordOrder order, Exponents& out);
void PlanWalk(size_t length, const Exponents& exponents, WalkPurpose purpose, Walk& out);
void MultiplySparse(size_t length, const Walk& a, const uint64_t* b, uint64_t* out,
                    uint64_t* scratch);

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
