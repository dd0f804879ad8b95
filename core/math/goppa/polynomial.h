// Making and recovering Goppa polynomials, in constant time. Where a function returns none or
// false, that much is public: the candidate is discarded.
#pragma once

#include <optional>
#include <span>

#include "core/base/secret.h"
#include "core/math/goppa/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

using Polynomial = SecretVector<Gf>;  // Monic of degree t: t + 1 coefficients, lowest first.

struct Term {
  size_t exponent;
  Gf coefficient;
};

// The minimal polynomial of an element of GF(2^m)[y] / F(y), given by its t coefficients. F is
// irreducible: y^t plus `lower_terms`. None if the degree would be under t.
std::optional<Polynomial> MinimalPolynomial(const Params& params, std::span<const Term> lower_terms,
                                            std::span<const Gf> element, Isa isa);

bool IsSquareFree(const Params& params, const Polynomial& g, Isa isa);
bool HasNoRoot(const Params& params, const Polynomial& g, Isa isa);  // In the whole field.

SecretVector<Gf> Evaluate(const Params& params, const Polynomial& g, std::span<const Gf> points,
                          Isa isa);

// The monic polynomial of degree t with these values at t distinct points.
Polynomial Interpolate(const Params& params, std::span<const Gf> points,
                       std::span<const Gf> values);

}  // namespace pqbatch::goppa
