// The vector code under multiplier.h and inversion.h, which give the contracts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/simd/dispatch.h"

namespace pqbatch::polymul {

// An odd number of cache lines, so that the same coefficient of many items fills no one cache set.
inline constexpr size_t kMaxLength = 864;

// The one large odd modulus, sntrup761's.
inline constexpr int kPrime = 4591;

// Lowest coefficient first. Those past the ring's length mean nothing, and may be overwritten.
struct alignas(64) Polynomial {
  int16_t coefficients[kMaxLength];

  [[gnu::always_inline]] int16_t& operator[](size_t i) { return coefficients[i]; }
  [[gnu::always_inline]] const int16_t& operator[](size_t i) const { return coefficients[i]; }
};

// How a product is cut up: into quarters `toom` times, then into halves `karatsuba` times, which
// leaves schoolbook products of `leaf` coefficients. Each Toom step costs three of the 16 bits,
// except modulo kPrime.
struct Splits {
  int toom = 0;
  int karatsuba = 0;
  // In lanes 11, 12, 13 or 16, and alone 48 or 64. Modulo kPrime, only 12 and 48.
  size_t leaf = 0;

  [[gnu::always_inline]] constexpr size_t size() const { return leaf << (2 * toom + karatsuba); }
};

enum class Wrap {
  kCyclic,     // x^n = 1.
  kTrinomial,  // x^n = x + 1.
};

struct Ring {
  size_t length;  // n.
  Wrap wrap;
  int modulus;      // A power of two, 3 or kPrime.
  Splits in_lanes;  // With an item in each lane.
  Splits alone;     // With neighbouring coefficients in the lanes.
};

struct Products {
  const Polynomial* a;
  const Polynomial* b;
  bool same_b;  // Whether b is one polynomial for all items.
  Polynomial* out;
  size_t count;
};

// In coefficients, for `lanes` items at once.
[[gnu::always_inline]] constexpr size_t ScratchSize(const Splits& splits, size_t lanes) {
  return 12 * splits.size() * lanes + 2048;
}

struct Kernels {
  size_t lanes;
  // With Wrap::kTrinomial, these add the term of x^(n-1) before reduction to the term of 1.
  void (*multiply_in_lanes)(const Ring& ring, const Products& products, int16_t* scratch);
  void (*multiply_alone)(const Ring& ring, const Products& products, int16_t* scratch);
  // Modulo x^n - x - 1, and 3 or kPrime. Returns a constant c, which is 0 if `a` has no inverse,
  // and sets `a` to c / a. Neither is fully reduced.
  int16_t (*invert_scaled)(const Ring& ring, Polynomial& a);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::polymul
