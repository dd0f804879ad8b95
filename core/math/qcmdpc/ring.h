// Arithmetic in GF(2)[x] / (x^r - 1). Every polynomial may be secret, and no cost depends on one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/qcmdpc/kernels.h"
#include "core/math/qcmdpc/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::qcmdpc {

// Made by Ring::Zero or Ring::Read. Bit i is the coefficient of x^i.
using Polynomial = SecretVector<uint64_t>;

// A polynomial of a key's weight as it is stored: in two forms, which must agree.
struct SparseView {
  ByteView exponents;     // 32 bits each, little-endian.
  ByteView coefficients;  // As Ring::Write gives them.
};

// Such a polynomial in the form that this instruction set multiplies by faster.
struct SparseFactor {
  Polynomial dense;
  Walk walk;
};

Exponents ReadExponents(ByteView bytes);
void WriteExponents(const Exponents& exponents, MutableByteView bytes);

// sum += term.
void Add(const Polynomial& term, Polynomial& sum);

// Owns working memory, so it serves one thread. Callers wipe the stack: these functions leave
// secrets in up to kStackBytes of it. An output may be one of the inputs.
class Ring {
 public:
  static constexpr size_t kStackBytes = 32 << 10;

  Ring(const Params& params, Isa isa);

  const Params& params() const { return params_; }
  const Kernels& kernels() const { return kernels_; }
  uint64_t* scratch() { return scratch_.data(); }

  Polynomial Zero() const;

  // To and from polynomial_bytes() bytes, lowest bit first. Read drops the padding bits.
  Polynomial Read(ByteView bytes) const;
  void Read(ByteView bytes, Polynomial& out) const;
  void Read(const SparseView& sparse, SparseFactor& out) const;
  void Write(const Polynomial& a, MutableByteView bytes) const;

  // BIKE's sampler: distinct values under `limit`, one for each four bytes of `random`.
  Exponents Sample(ByteView random, size_t limit) const;

  // out = the sum of x^(e - first) over those exponents e that lie in [first, first + r).
  void Expand(const Exponents& exponents, size_t first, Polynomial& out) const;

  // The lowest `count` exponents of a, in rising order, then zeros if it has fewer. Slow.
  Exponents LowestExponents(const Polynomial& a, size_t count) const;

  uint64_t Weight(const Polynomial& a) const;

  void Multiply(const Polynomial& a, const Polynomial& b, Polynomial& out);
  void Multiply(const SparseFactor& a, const Polynomial& b, Polynomial& out);

  // out = a^(2^times), at a cost that does not grow with `times`, which is public.
  void Square(const Polynomial& a, size_t times, Polynomial& out);

 private:
  const Params& params_;
  const Kernels& kernels_;
  Scratch<uint64_t> scratch_;
};

}  // namespace pqbatch::qcmdpc
