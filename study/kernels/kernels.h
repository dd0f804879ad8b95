// The vector code of GLP and CFS. Every value may be secret unless it says otherwise. Callers wipe
// the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/dispatch.h"

namespace pqbatch::study {

namespace glp {

inline constexpr size_t kN = 512;
inline constexpr size_t kTerms = 32;  // Of a challenge.
inline constexpr int32_t kP = 8383489;
inline constexpr int32_t kMaskBound = 16384;        // k: a mask's coefficients lie in -k .. k.
inline constexpr int32_t kBound = kMaskBound - 32;  // K: a signature's lie in -K .. K.
inline constexpr int32_t kStep = 2 * kBound + 1;    // D: a value is D * High + Low.

// Products are taken modulo these, whose product Q is over 2^55 and so exceeds any sum.
inline constexpr int kPrimes[] = {12289, 13313, 15361, 18433};
inline constexpr size_t kPrimeCount = 4;

using Small = int16_t[kN];
using Wide = int32_t[kN];  // Of least magnitude modulo p.

}  // namespace glp

struct GlpKernels {
  // Each word modulo 2k + 1, less k.
  void (*to_mask)(const uint32_t* words, glp::Small out);
  // x + addend modulo p, where parts[i] is x / (Q / q) modulo q = kPrimes[i], from 0 to q - 1.
  // |x| is under 2^45, and |addend| under 2^30.
  void (*combine)(const glp::Small* parts, const glp::Wide addend, glp::Wide out);
  void (*high_bytes)(const glp::Wide w, uint8_t* out);
  // z = y + product, which is given from 0 to kPrimes[0] - 1. Not zero if any z is out of bounds.
  uint32_t (*respond)(const glp::Small y, const glp::Small product, glp::Small z);
  // The 2-bit codes that stand for z2, one to an entry. Returns the number of edges, whose code
  // is 3.
  uint32_t (*compress)(const glp::Wide w, const glp::Small z2, glp::Small codes);
  // Adds kTerms polynomials to `sum`. Where they lie is public.
  void (*add_terms)(const int32_t* const* terms, glp::Wide sum);
};
PQBATCH_DECLARE_KERNELS(GlpKernels)

namespace cfs {

inline constexpr size_t kLanes = 256;
inline constexpr size_t kMaxT = 8;
inline constexpr size_t kMaxRows = 160;

// One bit for each of 256 columns.
struct alignas(32) Plane {
  uint64_t words[kLanes / 64];
};

struct Code {
  uint32_t g[kMaxT];        // Its lower terms.
  Plane inverse[kMaxRows];  // The rows of the inverse of the first mt columns.
  Plane* support;           // m planes for each 256 elements.
};

struct Functions {
  // Sets code.g to the minimal polynomial of t words, and fills in the rest from the n elements of
  // `support`. Returns all ones if g has degree t and the inverse exists.
  uint64_t (*set_up)(const uint32_t* words, const uint32_t* support, Code& code);
  // The n columns of (I | T), which are public.
  void (*columns)(const Code& code, uint8_t* out);
  // Tries the guesses (d[u], b[v]) for u and v under 256, and stops at the first u that has a
  // success. Then it sets that guess's w positions among the n bits of `found`, and returns true.
  // The target, u and the result are public.
  bool (*search)(const Code& code, const Plane& target, const uint32_t* b, const uint32_t* d,
                 Plane* found);
};

}  // namespace cfs

struct CfsKernels {
  cfs::Functions m12t6;
  cfs::Functions m20t8;
};
PQBATCH_DECLARE_KERNELS(CfsKernels)

}  // namespace pqbatch::study
