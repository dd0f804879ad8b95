// What FIPS 203 expands from seeds, hashed several at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/mlkem/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::mlkem {

// For each of `count` seeds, writes the matrix A in the NTT domain, row by row. Its time depends on
// the seeds, which are public.
void SampleMatrices(Isa isa, int rank, Rows seeds, size_t count, Poly* out);

// For each of `count` secret seeds, writes params.noise_bytes() of the PRF for the counters
// 0 .. per_seed - 1.
void SampleNoiseBytes(const Params& params, Isa isa, Rows seeds, size_t count, int per_seed,
                      uint8_t* out);

}  // namespace pqbatch::mlkem
