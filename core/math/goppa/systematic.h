// The public form of a code.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/bytes.h"
#include "core/math/goppa/params.h"
#include "core/math/goppa/permutation.h"
#include "core/math/goppa/polynomial.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// The last 32 pivots, counted from column mt - 32, when they are on the diagonal.
inline constexpr uint64_t kDiagonalPivots = 0xffffffff;

// Reduces the parity-check matrix to (I | T) in constant time, and returns the rows of T, each
// padded to whole bytes. None if it has no such form, which is public. T is still marked secret:
// it is for the caller to publish.
//
// With `pivots`, the last 32 pivots may lie anywhere in the 64 columns from mt - 32 on. It gets
// their mask, and they are swapped onto the diagonal in `permutation`.
std::optional<Bytes> SystematicForm(const Params& params, const Polynomial& g,
                                    Permutation& permutation, uint64_t* pivots, Isa isa);

}  // namespace pqbatch::goppa
