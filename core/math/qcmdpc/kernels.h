// The vector code under ring.h and decoder.h, and the plain data that it takes.
//
// A polynomial is PaddedWords(r) words, aligned to 64 bytes, whose bits from r up are zero. Lengths
// and counts are public, and all else is secret unless it is said to be public. `scratch` is
// ScratchWords(r) words, aligned likewise, and is left holding secrets, as is the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/math/qcmdpc/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::qcmdpc {

constexpr size_t PaddedWords(size_t length) { return RoundUp(length, 512) / 64; }
constexpr size_t ScratchWords(size_t length) { return 17 * PaddedWords(length); }

// The exponents of a sparse polynomial, in any order.
struct Exponents {
  alignas(64) uint32_t values[RoundUp(kMaxErrorWeight, 16)] = {};
  size_t count = 0;
};

// A way through all the rotations that a sparse polynomial names, in short steps. See walk.cc.
struct Walk {
  // The stops start at kFirstStop; what lies before them is zero.
  static constexpr size_t kFirstStop = 16;
  alignas(64) int32_t stops[kFirstStop + 480] = {};
  size_t count = 0;
};

enum class WalkPurpose { kProduct, kCounters };

struct Kernels {
  // Whether multiply_sparse, with its plan, takes less time than multiply.
  bool sparse_is_faster;

  // out = a * b, which may be either of them. `length` is that of a set in params.h.
  void (*multiply)(size_t length, const uint64_t* a, const uint64_t* b, uint64_t* out,
                   uint64_t* scratch);

  // out = a^(2^k), which may be a. `inverse_power` is 2^-k modulo r, and is public.
  void (*square_repeatedly)(size_t length, size_t inverse_power, const uint64_t* a, uint64_t* out,
                            uint64_t* scratch);

  uint64_t (*weight)(size_t length, const uint64_t* a);

  // BIKE's sampler: `count` distinct values under `limit`, from 4 * count random bytes.
  void (*sample)(const uint8_t* random, size_t count, size_t limit, Exponents& out);

  // out = the sum of x^(e - first) over those exponents e that lie in [first, first + r).
  void (*expand)(size_t length, const Exponents& exponents, size_t first, uint64_t* out);

  // Takes at most kMaxKeyWeight exponents. If one is r or more, what the walk gives is undefined,
  // but it stays within its memory.
  void (*plan_walk)(size_t length, const Exponents& exponents, WalkPurpose purpose, Walk& out);

  // out = a * b, which may be b.
  void (*multiply_sparse)(size_t length, const Walk& a, const uint64_t* b, uint64_t* out,
                          uint64_t* scratch);

  // Counter j is the number of exponents e of `key` for which the syndrome has x^((j + e) mod r).
  // `counters` gets kCounterBits padded polynomials: bit 0 of each counter, then bit 1, and so on.
  void (*count)(size_t length, const Walk& key, const uint64_t* syndrome, uint64_t* counters,
                uint64_t* scratch);

  // out = the sum of x^j over the counters j that are at least `threshold`.
  void (*at_least)(size_t length, const uint64_t* counters, uint64_t threshold, uint64_t* out);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::qcmdpc
