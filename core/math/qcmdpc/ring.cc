#include "core/math/qcmdpc/ring.h"

#include <cstring>

#include "core/base/constant_time.h"

namespace pqbatch::qcmdpc {
namespace {

static_assert(IsSupported(kBikeL1));
static_assert(IsSupported(kBikeL3));
static_assert(IsSupported(kBikeL5));
static_assert(IsSupported(kQcBits32749));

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

Ring::Ring(const Params& params, Isa isa)
    : params_(params), kernels_(KernelsFor(isa)), scratch_(ScratchWords(params.length)) {}

Polynomial Ring::Zero() const { return Polynomial(PaddedWords(params_.length)); }

Polynomial Ring::Read(ByteView bytes) const {
  Polynomial polynomial = Zero();
  Read(bytes, polynomial);
  return polynomial;
}

void Ring::Read(ByteView bytes, Polynomial& out) const {
  std::memcpy(out.data(), bytes.data(), params_.polynomial_bytes());
  out[params_.length / 64] &= (uint64_t{1} << params_.length % 64) - 1;
}

void Ring::Read(const SparseView& sparse, SparseFactor& out) const {
  if (kernels_.sparse_is_faster) {
    kernels_.plan_walk(params_.length, ReadExponents(sparse.exponents), WalkPurpose::kProduct,
                       out.walk);
  } else {
    out.dense.resize(PaddedWords(params_.length));
    Read(sparse.coefficients, out.dense);
  }
}

void Ring::Write(const Polynomial& a, MutableByteView bytes) const {
  std::memcpy(bytes.data(), a.data(), params_.polynomial_bytes());
}

Exponents Ring::Sample(ByteView random, size_t limit) const {
  Exponents exponents;
  kernels_.sample(random.data(), random.size() / 4, limit, exponents);
  return exponents;
}

void Ring::Expand(const Exponents& exponents, size_t first, Polynomial& out) const {
  kernels_.expand(params_.length, exponents, first, out.data());
}

Exponents Ring::LowestExponents(const Polynomial& a, size_t count) const {
  Exponents exponents;
  exponents.count = count;
  Polynomial rest = a;
  for (size_t k = 0; k < count; ++k) {
    uint64_t lowest_bit = 0;
    uint64_t word_index = 0;
    for (size_t i = 0; i < PaddedWords(params_.length); ++i) {
      const uint64_t bit = rest[i] & (0 - rest[i]) & MaskIfZero(lowest_bit);
      rest[i] ^= bit;
      lowest_bit |= bit;
      word_index |= i & ~MaskIfZero(bit);
    }
    exponents.values[k] = 64 * word_index + IndexOfBit(lowest_bit);
  }
  return exponents;
}

uint64_t Ring::Weight(const Polynomial& a) const {
  return kernels_.weight(params_.length, a.data());
}

void Ring::Multiply(const Polynomial& a, const Polynomial& b, Polynomial& out) {
  kernels_.multiply(params_.length, a.data(), b.data(), out.data(), scratch());
}

void Ring::Multiply(const SparseFactor& a, const Polynomial& b, Polynomial& out) {
  if (kernels_.sparse_is_faster) {
    kernels_.multiply_sparse(params_.length, a.walk, b.data(), out.data(), scratch());
  } else {
    Multiply(a.dense, b, out);
  }
}

void Ring::Square(const Polynomial& a, size_t times, Polynomial& out) {
  const size_t half = (params_.length + 1) / 2;
  kernels_.square_repeatedly(params_.length, PowerModulo(half, times, params_.length), a.data(),
                             out.data(), scratch());
}

}  // namespace pqbatch::qcmdpc
