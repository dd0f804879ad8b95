#include "core/math/gf2x/fixed_product.h"

#include <cstdlib>

namespace pqbatch::gf2x {
namespace {

// The cheapest cut whose values fit. A value is longer than a piece by all the steps of the widest
// point, and the small products have one word less than a value.
Cut CutFor(size_t length, size_t vector_words) {
  constexpr struct {
    size_t pieces, middle, value_words;
  } kShapes[] = {{10, 8, 32}, {10, 8, 64}, {16, 16, 64}};
  for (const auto [pieces, middle, value_words] : kShapes) {
    const size_t points = 2 * pieces - 1;
    const size_t piece_words = RoundUp(DivideRoundingUp(PaddedWords(length), pieces), 2);
    const size_t growth = std::max(middle, points - 1 - middle) * (pieces - 1);
    if (64 * piece_words + growth > 64 * (value_words - 1)) continue;
    return {length,     pieces, piece_words, points, middle, RoundUp(points, vector_words),
            value_words};
  }
  std::abort();
}

}  // namespace

FixedProducts::FixedProducts(Ring& ring)
    : ring_(ring),
      cut_(CutFor(ring.length(), ring.kernels().vector_words)),
      values_(cut_.lanes * cut_.value_words) {}

size_t FixedProducts::factor_words() const {
  size_t words = cut_.lanes;
  for (size_t size = cut_.value_words; size > 1; size /= 2) words *= 3;
  return words;
}

void FixedProducts::Fix(const Polynomial& a, std::span<uint64_t> factor) {
  ring_.kernels().fix_factor(cut_, a.data(), factor.data(), ring_.scratch());
}

void FixedProducts::SetOperand(const Polynomial& b) {
  ring_.kernels().evaluate(cut_, b.data(), values_.data(), ring_.scratch());
}

void FixedProducts::AddProduct(std::span<const uint64_t> factor, Polynomial& sum) {
  ring_.kernels().add_product(cut_, factor.data(), values_.data(), sum.data(), ring_.scratch());
}

}  // namespace pqbatch::gf2x
