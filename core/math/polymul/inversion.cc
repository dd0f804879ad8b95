#include "core/math/polymul/inversion.h"

#include <algorithm>

#include "core/base/constant_time.h"
#include "core/math/inversion.h"

namespace pqbatch::polymul {
namespace {

// Public: this shows only of a polynomial that is thrown away.
bool IsUnit(int16_t residue) { return Declassified(MaskIfZero(residue)) == 0; }

// In characteristic p, x^(p^times) only moves the coefficients.
void Frobenius(const Ring& ring, const Polynomial& x, size_t times, Polynomial& out) {
  const size_t n = ring.length;
  size_t stride = 1;
  for (size_t power = ring.modulus; times > 0; times /= 2, power = power * power % n) {
    if (times % 2 == 1) stride = stride * power % n;
  }
  for (size_t i = 0, to = 0; i < n; ++i, to += to + stride < n ? stride : stride - n)
    out[to] = x[i];
}

// Modulo Phi and 2 or 3 is a field, where `a` times its other conjugates is its norm: 1, -1 or 0.
bool InvertInField(Multiplier& multiplier, const Ring& ring, const Polynomial& a, Polynomial& out) {
  const Scratch<Polynomial> spare;
  RaiseToRun(
      a, ring.length - 2, out, *spare,
      [&](const Polynomial& x, size_t times, Polynomial& to) { Frobenius(ring, x, times, to); },
      [&](Polynomial& x, const Polynomial& y) { multiplier.Multiply(ring, x, y, x); });
  multiplier.Multiply(ring, a, out, *spare);
  const int16_t norm = Ternary((*spare)[0] - (*spare)[ring.length - 1]);
  for (size_t i = 0; i < ring.length; ++i) out[i] *= norm;
  return IsUnit(norm);
}

// From modulo 2, by Newton's iteration, which doubles the number of right bits.
bool InvertModuloPowerOfTwo(Multiplier& multiplier, const Ring& ring, const Polynomial& a,
                            Polynomial& out) {
  Ring binary = ring;
  binary.modulus = 2;
  if (binary.alone.karatsuba >= 2) {  // There are bits to spare for a second Toom step.
    ++binary.alone.toom;
    binary.alone.karatsuba -= 2;
  }
  if (!InvertInField(multiplier, binary, a, out)) return false;
  const Scratch<Polynomial> error;
  for (int64_t right = 2; right < ring.modulus; right *= right) {
    multiplier.Multiply(ring, a, out, *error);
    for (size_t i = 0; i < ring.length; ++i) (*error)[i] = -(*error)[i];
    (*error)[0] += 2;
    multiplier.Multiply(ring, out, *error, out);
  }
  return true;
}

template <int kModulus>
bool InvertModuloTrinomial(Multiplier& multiplier, const Ring& ring, const Polynomial& a,
                           Polynomial& out) {
  out = a;
  const int16_t scale = Centered<kModulus>(multiplier.kernels().invert_scaled(ring, out));
  int32_t inverse = 1;  // By Fermat's theorem.
  for (int32_t bits = kModulus - 2, power = scale; bits > 0; bits /= 2) {
    if (bits % 2 == 1) inverse = Centered<kModulus>(inverse * power);
    power = Centered<kModulus>(power * power);
  }
  for (size_t i = 0; i < ring.length; ++i) out[i] = Centered<kModulus>(out[i] * inverse);
  return IsUnit(scale);
}

bool InvertOne(Multiplier& multiplier, const Ring& ring, const Polynomial& a, Polynomial& out) {
  if (ring.wrap == Wrap::kCyclic) {
    return (ring.modulus == 3 ? InvertInField : InvertModuloPowerOfTwo)(multiplier, ring, a, out);
  }
  return (ring.modulus == 3 ? InvertModuloTrinomial<3>
                            : InvertModuloTrinomial<kPrime>)(multiplier, ring, a, out);
}

// Each lane runs Montgomery's trick down its own items; then the lanes' products share an inversion
// in the same way, one by one. Returns whether all had inverses.
bool InvertTogether(Multiplier& multiplier, const Ring& ring, ConstPolynomials in,
                    Polynomials out) {
  if (in.size() == 1) return InvertOne(multiplier, ring, in[0], out[0]);
  const size_t width = in.size() > multiplier.lanes() ? multiplier.lanes() : 1;
  const auto row = [&](auto all, size_t i) {
    return all.subspan(i * width, std::min(width, all.size() - i * width));
  };
  const Scratch<Polynomial> memory(width);
  const Polynomials product(memory.data(), width);
  Polynomials running = product;
  std::ranges::copy(row(in, 0), running.begin());
  bool all = false;
  ShareInversion(
      DivideRoundingUp(in.size(), width),
      [&](size_t i) {
        const Polynomials some = running.first(row(in, i).size());
        multiplier.Multiply(ring, some, row(in, i), some);
      },
      [&](size_t i) { std::copy_n(running.begin(), row(out, i).size(), row(out, i).begin()); },
      [&] {
        running = row(out, 0);
        all = InvertTogether(multiplier, ring, product, running);
      },
      [&](size_t i) {
        multiplier.Multiply(ring, row(out, i), running.first(row(out, i).size()), row(out, i));
      });
  return all;
}

}  // namespace

void InvertAll(Multiplier& multiplier, const Ring& ring, ConstPolynomials in, Polynomials out,
               std::vector<bool>& invertible) {
  if (InvertTogether(multiplier, ring, in, out)) return;
  for (size_t i = 0; i < in.size(); ++i) {
    if (!InvertOne(multiplier, ring, in[i], out[i])) invertible[i] = false;
  }
}

}  // namespace pqbatch::polymul
