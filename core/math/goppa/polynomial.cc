#include "core/math/goppa/polynomial.h"

#include <algorithm>
#include <numeric>

#include "core/base/constant_time.h"
#include "core/math/goppa/field.h"
#include "core/math/goppa/kernels/kernels.h"

namespace pqbatch::goppa {
namespace {

// The characteristic polynomial of the shortest recurrence of 2t elements, if its length is t.
std::optional<Polynomial> FullRecurrence(const Params& params, std::span<const Gf> sequence,
                                         Isa isa) {
  Polynomial g(params.error_weight + 1);
  const uint64_t full =
      SingleKernelsFor(isa).shortest_recurrence(params, sequence.data(), g.data());
  // Public: the candidate is discarded otherwise.
  if (!Declassified(full)) return std::nullopt;
  const Field field(params.field_bits);
  const Gf scale = field.Inverse(g.back());
  for (Gf& coefficient : g) coefficient = field.Multiply(coefficient, scale);
  return g;
}

Gf ValueAt(const Field& field, std::span<const Gf> polynomial, Gf point) {
  Gf value = 0;
  for (size_t i = polynomial.size(); i-- > 0;) value = field.Multiply(value, point) ^ polynomial[i];
  return value;
}

}  // namespace

// The constant coefficients of the element's powers obey its minimal polynomial. That is
// irreducible and they are not all zero, so they obey nothing shorter.
std::optional<Polynomial> MinimalPolynomial(const Params& params, std::span<const Term> lower_terms,
                                            std::span<const Gf> element, Isa isa) {
  const Field field(params.field_bits);
  const size_t t = params.error_weight;
  SecretVector<Gf> matrix(t * t);  // Row i is y^i times the element.
  std::ranges::copy(element, matrix.begin());
  for (size_t i = 1; i < t; ++i) {
    const Gf* const above = &matrix[(i - 1) * t];
    Gf* const row = &matrix[i * t];
    std::copy_n(above, t - 1, row + 1);
    for (const Term& term : lower_terms) {
      row[term.exponent] ^= field.Multiply(above[t - 1], term.coefficient);
    }
  }
  SecretVector<Gf> sequence(2 * t);
  SingleKernelsFor(isa).iterate_matrix(params, matrix.data(), sequence.data());
  return FullRecurrence(params, sequence, isa);
}

bool HasNoRoot(const Params& params, const Polynomial& g, Isa isa) {
  std::vector<Gf> points(params.field_size());
  std::iota(points.begin(), points.end(), 0);
  uint64_t has_root = 0;
  for (const Gf value : Evaluate(params, g, points, isa)) has_root |= MaskIfZero(value);
  // Public: the candidate is discarded otherwise.
  return Declassified(~has_root);
}

// The series of g'/g in 1/x has the shortest recurrence g / gcd(g, g').
bool IsSquareFree(const Params& params, const Polynomial& g, Isa isa) {
  const Field field(params.field_bits);
  const size_t t = params.error_weight;
  SecretVector<Gf> series(2 * t);
  for (size_t k = 0; k < 2 * t; ++k) {
    if (k < t && (t - k) % 2 == 1) series[k] = g[t - k];
    for (size_t i = 1; i <= std::min(k, t); ++i) {
      series[k] ^= field.Multiply(g[t - i], series[k - i]);
    }
  }
  return FullRecurrence(params, series, isa).has_value();
}

SecretVector<Gf> Evaluate(const Params& params, const Polynomial& g, std::span<const Gf> points,
                          Isa isa) {
  SecretVector<Gf> values(points.size());
  SetupKernelsFor(isa).evaluate(params, g.data(), points.data(), points.size(), values.data());
  return values;
}

// Newton's method: each point adds a multiple of the polynomial that vanishes at those before it.
Polynomial Interpolate(const Params& params, std::span<const Gf> points,
                       std::span<const Gf> values) {
  const Field field(params.field_bits);
  const size_t t = params.error_weight;
  Polynomial g(t + 1);
  Polynomial vanishing(t + 1);
  vanishing[0] = 1;
  for (size_t i = 0; i < t; ++i) {
    const Gf miss = values[i] ^ ValueAt(field, {g.data(), i}, points[i]);
    const Gf scale =
        field.Multiply(miss, field.Inverse(ValueAt(field, {vanishing.data(), i + 1}, points[i])));
    for (size_t k = i + 2; k-- > 0;) {
      g[k] ^= field.Multiply(scale, vanishing[k]);
      vanishing[k] = field.Multiply(vanishing[k], points[i]) ^ (k > 0 ? vanishing[k - 1] : 0);
    }
  }
  for (size_t k = 0; k <= t; ++k) g[k] ^= vanishing[k];
  return g;
}

}  // namespace pqbatch::goppa
