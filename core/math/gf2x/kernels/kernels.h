// The vector code under ring.h, and the plain data that it takes.
//
// A polynomial is PaddedWords(r) words, aligned to 64 bytes, whose bits from r up are zero. Lengths
// and counts are public, and all else is secret unless it is said to be public. `scratch` is
// ScratchWords(r) words, aligned likewise, and is left holding secrets, as is the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"

namespace pqbatch::gf2x {

// The sizes, in words, for which the dense product is compiled: see multiply.cc for their form.
inline constexpr size_t kProductSizes[] = {193, 386, 512, 641};
inline constexpr size_t kMaxLength = size_t{64} * 641;
inline constexpr size_t kMaxExponents = 264;
inline constexpr size_t kMaxSparseWeight = 137;  // Of a factor in a sparse product.

constexpr size_t PaddedWords(size_t length) { return RoundUp(length, 512) / 64; }
constexpr size_t ScratchWords(size_t length) { return 17 * PaddedWords(length); }

// The exponents of a sparse polynomial, in any order.
struct Exponents {
  alignas(64) uint32_t values[RoundUp(kMaxExponents, 16)] = {};
  size_t count = 0;
};

// A way through all the rotations that a sparse polynomial names, in short steps. See walker.h.
struct Walk {
  // The stops start at kFirstStop; what lies before them is zero.
  static constexpr size_t kFirstStop = 16;
  alignas(64) int32_t stops[kFirstStop + 480] = {};
  size_t count = 0;
};

enum class WalkPurpose {
  kProduct,      // The exponent e stands for a product with x^e.
  kCorrelation,  // It stands for a product with x^-e.
};

struct Kernels {
  // Whether multiply_sparse, with its plan, takes less time than multiply.
  bool sparse_is_faster;

  // out = a * b, which may be either of them. r must take one of kProductSizes words.
  void (*multiply)(size_t length, const uint64_t* a, const uint64_t* b, uint64_t* out,
                   uint64_t* scratch);

  // out = a^(2^k), which may be a. `inverse_power` is 2^-k modulo r, and is public.
  void (*square_repeatedly)(size_t length, size_t inverse_power, const uint64_t* a, uint64_t* out,
                            uint64_t* scratch);

  uint64_t (*weight)(size_t length, const uint64_t* a);

  // out = the sum of x^(e - first) over those exponents e that lie in [first, first + r).
  void (*expand)(size_t length, const Exponents& exponents, size_t first, uint64_t* out);

  // Takes at most kMaxSparseWeight exponents. If one is r or more, what the walk gives is
  // undefined, but it stays within its memory.
  void (*plan_walk)(size_t length, const Exponents& exponents, WalkPurpose purpose, Walk& out);

  // out = a * b, which may be b.
  void (*multiply_sparse)(size_t length, const Walk& a, const uint64_t* b, uint64_t* out,
                          uint64_t* scratch);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::gf2x
