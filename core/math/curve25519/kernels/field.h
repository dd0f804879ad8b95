// Arithmetic modulo p = 2^255 - 19, on one element in each 64-bit lane. Only for the kernels.
//
// An element is ten unsigned limbs, of 26 and 25 bits in turn, so limb i weighs 2^ceil(25.5 i).
// With w for 2^26 or 2^25, an element is
//   tight  if each limb is under 1.125 w, as products are;
//   loose  if each limb is under 3.125 w, as sums and differences of two tight elements are.
// Factors may be loose: 19 * 3.125 * 2^26 fits the multiplier's 32 bits, and the largest column of
// a product, 124.5 * (3.125 * 2^26)^2, is under 2^63. A result may be one of the arguments.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::curve25519::PQBATCH_TARGET {

using simd::Words;

inline constexpr size_t kLanes = simd::kWordCount<Words>;
inline constexpr int kLimbs = 10;

struct Element {
  Words limbs[kLimbs];

  PQBATCH_INLINE Words& operator[](int i) { return limbs[i]; }
  PQBATCH_INLINE const Words& operator[](int i) const { return limbs[i]; }
};

PQBATCH_INLINE constexpr int Width(int limb) { return 26 - limb % 2; }
PQBATCH_INLINE constexpr int Offset(int limb) { return (51 * limb + 1) / 2; }
PQBATCH_INLINE constexpr uint64_t LimbMask(int limb) { return (uint64_t{1} << Width(limb)) - 1; }

PQBATCH_INLINE Words Splat(uint64_t word) { return simd::Broadcast<Words>(word); }
PQBATCH_INLINE Element One() { return {{Splat(1)}}; }

// Each lane's product of two numbers under 2^32.
PQBATCH_INLINE Words Times(Words a, Words b) {
#if defined(__AVX512F__)
  // With every lane chosen, this is the plain instruction, whose intrinsic gcc 12 warns about.
  return Words(_mm512_maskz_mul_epu32(0xff, __m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return Words(_mm256_mul_epu32(__m256i(a), __m256i(b)));
#else
  return a * b;
#endif
}

// Adds a * b to `sum` here and now. Left alone, compilers form all the products first, and spill.
PQBATCH_INLINE void Accumulate(Words& sum, Words a, Words b) {
  sum += Times(a, b);
#if defined(__x86_64__)
  asm volatile("" : "+v"(sum));
#endif
}

// What a limb holds beyond its width, in units of the next limb. 2^255 is 19 modulo p.
PQBATCH_INLINE Words Excess(const Element& f, int limb) {
  const Words excess = f[limb] >> Width(limb);
  return limb == kLimbs - 1 ? (excess << 4) + (excess << 1) + excess : excess;
}

PQBATCH_INLINE void Carry(Element& f, int limb) {
  f[(limb + 1) % kLimbs] += Excess(f, limb);
  f[limb] &= LimbMask(limb);
}

// From limbs under 2^63, by two chains of carries that run side by side.
PQBATCH_INLINE void Tighten(Element& columns, Element& out) {
  PQBATCH_UNROLL
  for (int i = 0; i <= kLimbs / 2; ++i) {
    Carry(columns, i);
    Carry(columns, (i + kLimbs / 2) % kLimbs);
  }
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) out[i] = columns[i];
}

// These two take tight elements, and give a loose one.
PQBATCH_INLINE void Add(const Element& f, const Element& g, Element& out) {
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) out[i] = f[i] + g[i];
}

PQBATCH_INLINE void Subtract(const Element& f, const Element& g, Element& out) {
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    const uint64_t twice_p = 2 * (i == 0 ? LimbMask(i) - 18 : LimbMask(i));
    out[i] = f[i] + twice_p - g[i];
  }
}

// The product of two odd limbs weighs twice its column, and columns past the last wrap with a 19.
// Not inlined, so that a step of the ladder fits the CPU's cache of decoded instructions.
[[gnu::noinline]] inline void Multiply(const Element& f, const Element& g, Element& out) {
  Element wrapped;
  PQBATCH_UNROLL
  for (int j = 1; j < kLimbs; ++j) wrapped[j] = Times(g[j], Splat(19));
  Element columns;
  PQBATCH_UNROLL
  for (int j = 0; j < kLimbs; ++j) columns[j] = Times(f[0], g[j]);
  PQBATCH_UNROLL
  for (int i = 1; i < kLimbs; ++i) {
    const Words row[2] = {f[i], i % 2 == 1 ? f[i] + f[i] : f[i]};
    PQBATCH_UNROLL
    for (int j = 0; j < kLimbs; ++j) {
      Accumulate(columns[(i + j) % kLimbs], row[j % 2], i + j < kLimbs ? g[j] : wrapped[j]);
    }
  }
  Tighten(columns, out);
}

// As Multiply, with each product of two different limbs taken once and doubled.
[[gnu::noinline]] inline void Square(const Element& f, Element& out) {
  Element wrapped;
  PQBATCH_UNROLL
  for (int j = kLimbs / 2; j < kLimbs; ++j) wrapped[j] = Times(f[j], Splat(19));
  Element columns;
  PQBATCH_UNROLL
  for (int j = 0; j < kLimbs; ++j) columns[j] = Times(j == 0 ? f[0] : f[0] + f[0], f[j]);
  PQBATCH_UNROLL
  for (int i = 1; i < kLimbs; ++i) {
    PQBATCH_UNROLL
    for (int j = i; j < kLimbs; ++j) {
      const int doublings = (i == j ? 0 : 1) + i * j % 2;
      Accumulate(columns[(i + j) % kLimbs], f[i] << doublings, i + j < kLimbs ? f[j] : wrapped[j]);
    }
  }
  Tighten(columns, out);
}

// f * small + g, for `small` under 2^17. All limbs carry at once, which leaves them tight.
PQBATCH_INLINE void MultiplyAdd(const Element& f, uint32_t small, const Element& g, Element& out) {
  Element columns;
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) columns[i] = Times(f[i], Splat(small)) + g[i];
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    out[i] = (columns[i] & LimbMask(i)) + Excess(columns, (i + kLimbs - 1) % kLimbs);
  }
}

// f^(2^count) * g.
inline Element SquaresTimes(Element f, int count, const Element& g) {
  for (int i = 0; i < count; ++i) Square(f, f);
  Multiply(f, g, f);
  return f;
}

// f^(p - 2). In binary, that exponent is 250 ones and then 01011; onesN is f^(2^N - 1).
inline Element Inverse(const Element& f) {
  const Element ones2 = SquaresTimes(f, 1, f);
  const Element ones4 = SquaresTimes(ones2, 2, ones2);
  const Element ones5 = SquaresTimes(ones4, 1, f);
  const Element ones10 = SquaresTimes(ones5, 5, ones5);
  const Element ones25 = SquaresTimes(SquaresTimes(ones10, 10, ones10), 5, ones5);
  const Element ones50 = SquaresTimes(ones25, 25, ones25);
  const Element ones125 = SquaresTimes(SquaresTimes(ones50, 50, ones50), 25, ones25);
  const Element ones250 = SquaresTimes(ones125, 125, ones125);
  return SquaresTimes(SquaresTimes(ones250, 2, f), 3, ones2);
}

// Takes a tight element, which is under 2p, to 0 .. p - 1 with every limb in its width.
inline void ReduceFully(Element& f) {
  Words at_least_p = Splat(19);  // In the end, bit 255 of f + 19.
  for (int i = 0; i < kLimbs; ++i) at_least_p = (f[i] + at_least_p) >> Width(i);
  f[0] += Times(at_least_p, Splat(19));
  for (int i = 0; i < kLimbs - 1; ++i) Carry(f, i);
  f[kLimbs - 1] &= LimbMask(kLimbs - 1);
}

// From 32 bytes, whose top bit is ignored. No limb touches more than four of them.
PQBATCH_INLINE void LoadLane(const uint8_t* bytes, size_t lane, Element& f) {
  for (int i = 0; i < kLimbs; ++i) {
    f[i][lane] = Load<uint32_t>(bytes + Offset(i) / 8) >> Offset(i) % 8 & LimbMask(i);
  }
}

// To 32 bytes, from a fully reduced element.
PQBATCH_INLINE void StoreLane(const Element& f, size_t lane, uint8_t* bytes) {
  uint64_t pending = 0;
  int written = 0;
  for (int i = 0; i < kLimbs; ++i) {
    pending |= f[i][lane] << (Offset(i) - 8 * written);
    for (; 8 * (written + 1) <= Offset(i + 1); pending >>= 8) bytes[written++] = pending;
  }
  bytes[written] = pending;
}

}  // namespace pqbatch::curve25519::PQBATCH_TARGET
