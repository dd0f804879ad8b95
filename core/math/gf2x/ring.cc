#include "core/math/gf2x/ring.h"

#include <cstring>

#include "core/base/constant_time.h"

namespace pqbatch::gf2x {
namespace {

// For public numbers.
size_t PowerModulo(size_t base, size_t exponent, size_t modulus) {
  size_t power = 1;
  for (; exponent > 0; exponent >>= 1, base = base * base % modulus) {
    if (exponent % 2 == 1) power = power * base % modulus;
  }
  return power;
}

// The index of the only bit that is set, or zero if none is.
uint64_t IndexOfBit(uint64_t word) {
  uint64_t index = 0;
  uint64_t low_halves = 0xffffffff;
  for (uint64_t half = 32; half > 0; half /= 2, low_halves ^= low_halves << half) {
    index |= half & ~MaskIfZero(word & ~low_halves);
  }
  return index;
}

}  // namespace

Exponents ReadExponents(ByteView bytes) {
  Exponents exponents;
  exponents.count = bytes.size() / 4;
  std::memcpy(exponents.values, bytes.data(), bytes.size());
  return exponents;
}

void WriteExponents(const Exponents& exponents, MutableByteView bytes) {
  std::memcpy(bytes.data(), exponents.values, bytes.size());
}

void Add(const Polynomial& term, Polynomial& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] ^= term[i];
}

Ring::Ring(size_t length, Isa isa)
    : length_(length), kernels_(KernelsFor(isa)), scratch_(ScratchWords(length)) {}

Polynomial Ring::Zero() const { return Polynomial(PaddedWords(length_)); }

Polynomial Ring::Read(ByteView bytes) const {
  Polynomial polynomial = Zero();
  Read(bytes, polynomial);
  return polynomial;
}

void Ring::Read(ByteView bytes, Polynomial& out) const {
  std::memcpy(out.data(), bytes.data(), polynomial_bytes());
  out[length_ / 64] &= (uint64_t{1} << length_ % 64) - 1;
}

void Ring::Read(const SparseView& sparse, SparseFactor& out) const {
  if (kernels_.sparse_is_faster) {
    kernels_.plan_walk(length_, ReadExponents(sparse.exponents), WalkPurpose::kProduct, out.walk);
  } else {
    out.dense.resize(PaddedWords(length_));
    Read(sparse.coefficients, out.dense);
  }
}

void Ring::Write(const Polynomial& a, MutableByteView bytes) const {
  std::memcpy(bytes.data(), a.data(), polynomial_bytes());
}

void Ring::Expand(const Exponents& exponents, size_t first, Polynomial& out) const {
  kernels_.expand(length_, exponents, first, out.data());
}

Exponents Ring::LowestExponents(const Polynomial& a, size_t count) const {
  Exponents exponents;
  exponents.count = count;
  Polynomial rest = a;
  for (size_t k = 0; k < count; ++k) {
    uint64_t lowest_bit = 0;
    uint64_t word_index = 0;
    for (size_t i = 0; i < PaddedWords(length_); ++i) {
      const uint64_t bit = rest[i] & (0 - rest[i]) & MaskIfZero(lowest_bit);
      rest[i] ^= bit;
      lowest_bit |= bit;
      word_index |= i & ~MaskIfZero(bit);
    }
    exponents.values[k] = 64 * word_index + IndexOfBit(lowest_bit);
  }
  return exponents;
}

uint64_t Ring::Weight(const Polynomial& a) const { return kernels_.weight(length_, a.data()); }

void Ring::Multiply(const Polynomial& a, const Polynomial& b, Polynomial& out) {
  kernels_.multiply(length_, a.data(), b.data(), out.data(), scratch());
}

void Ring::Multiply(const SparseFactor& a, const Polynomial& b, Polynomial& out) {
  if (kernels_.sparse_is_faster) {
    kernels_.multiply_sparse(length_, a.walk, b.data(), out.data(), scratch());
  } else {
    Multiply(a.dense, b, out);
  }
}

void Ring::Square(const Polynomial& a, size_t times, Polynomial& out) {
  const size_t half = (length_ + 1) / 2;
  kernels_.square_repeatedly(length_, PowerModulo(half, times, length_), a.data(), out.data(),
                             scratch());
}

}  // namespace pqbatch::gf2x
