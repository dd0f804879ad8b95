// Hashes for code that keeps to 256-bit registers. On the CPUs that have AVX-512 but not GFNI, one
// 512-bit instruction lowers the clock by up to a quarter for a while. That costs such code more
// than wider hashing saves it.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"
#include "core/simd/kernels/kernels.h"

namespace pqbatch::simd {

// As HashRows in keccak.h.
inline void HashRowsNarrowly(Isa isa, Sponge sponge, Rows in, MutableRows out, size_t count) {
#if defined(__x86_64__)
  if (isa == Isa::kAvx512) return avx512_narrow::kKeccakKernels.hash_rows(sponge, in, out, count);
#endif
  KeccakKernelsFor(isa).hash_rows(sponge, in, out, count);
}

// As HashRows in sha2.h.
inline void HashRowsNarrowly(Isa isa, Sha2 hash, Rows in, MutableRows out, size_t count) {
#if defined(__x86_64__)
  if (isa == Isa::kAvx512) return avx512_narrow::kSha2Kernels.hash_rows(hash, in, out, count);
#endif
  Sha2KernelsFor(isa).hash_rows(hash, in, out, count);
}

}  // namespace pqbatch::simd
