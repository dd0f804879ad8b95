#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/math/polymul/inversion.h"
#include "core/math/polymul/multiplier.h"
#include "core/simd/isa.h"
#include "tests/support/testing.h"

namespace pqbatch::polymul {
namespace {

using enum Wrap;
using Coefficients = std::vector<int64_t>;

// Every leaf, and each kind of split above each kind of coefficient.
constexpr Ring kRings[] = {
    {509, kCyclic, 2048, {1, 3, 16}, {1, 1, 64}},
    {701, kCyclic, 8192, {1, 4, 11}, {1, 2, 48}},
    {821, kCyclic, 3, {1, 4, 13}, {1, 2, 64}},
    {761, kTrinomial, 3, {1, 4, 12}, {1, 2, 48}},
    {761, kTrinomial, kPrime, {3, 0, 12}, {2, 0, 48}},
    {761, kTrinomial, kPrime, {0, 6, 12}, {0, 4, 48}},
};
constexpr size_t kCount = 2 * kMaxLanes - 3;  // The last pass has empty lanes.

int64_t Least(int64_t x, int modulus) {
  return ((x + modulus / 2) % modulus + modulus) % modulus - modulus / 2;
}

Coefficients Of(const Ring& ring, const Polynomial& a) { return {&a[0], &a[ring.length]}; }

Coefficients NaiveProduct(const Ring& ring, const Polynomial& a, const Polynomial& b) {
  const size_t n = ring.length;
  Coefficients product(2 * n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) product[i + j] += a[i] * b[j];
  }
  for (size_t i = 0; i < n; ++i) {
    product[i] += product[n + i];
    if (ring.wrap == kTrinomial) product[i + 1] += product[n + i];
  }
  product.resize(n);
  for (int64_t& term : product) term = Least(term, ring.modulus);
  return product;
}

// Item 0 has only the largest coefficient, and item 1 only the two extremes.
std::vector<Polynomial> Sample(const Ring& ring, TestRandom& random) {
  std::vector<Polynomial> all(kCount);
  const int largest = (ring.modulus - 1) / 2;
  for (size_t k = 0; k < kMaxLength; ++k) {
    for (Polynomial& one : all) one[k] = Least(random.Below(ring.modulus), ring.modulus);
    all[0][k] = largest;
    all[1][k] = random.Below(2) == 0 ? largest : -largest;
  }
  return all;
}

TEST(PolymulTest, ScalarReductionsAreRight) {
  for (int x = -8191; x < 8192; ++x) ASSERT_EQ(Ternary(x), Least(x, 3)) << x;
  for (int x = 1 - (1 << 26); x < 1 << 26; x += 97)
    ASSERT_EQ(Centered<kPrime>(x), Least(x, kPrime));
}

TEST(PolymulTest, EveryPathGivesTheNaiveProduct) {
  TestRandom random(1);
  for (const Ring& ring : kRings) {
    const std::vector<Polynomial> a = Sample(ring, random), b = Sample(ring, random);
    for (const size_t count_of_b : {size_t{1}, kCount}) {
      std::vector<Coefficients> expected(kCount);
      for (size_t i = 0; i < kCount; ++i) expected[i] = NaiveProduct(ring, a[i], b[i % count_of_b]);
      for (const Isa isa : SupportedIsas()) {
        SCOPED_TRACE(testing::Message()
                     << ring.length << " modulo " << ring.modulus << " on " << ExactIsaName(isa));
        Multiplier multiplier(isa, kCount);
        std::vector<Polynomial> together = a;
        multiplier.Multiply(ring, together, {b.data(), count_of_b}, together);
        for (size_t i = 0; i < kCount; ++i) {
          Polynomial alone = b[i % count_of_b];
          multiplier.Multiply(ring, a[i], alone, alone);
          ASSERT_EQ(Of(ring, together[i]), expected[i]) << i;
          ASSERT_EQ(Of(ring, alone), expected[i]) << i;
        }
      }
    }
  }
}

bool AreInverses(const Ring& ring, const Polynomial& a, const Polynomial& b) {
  Coefficients product = NaiveProduct(ring, a, b);
  const int64_t times_phi = ring.wrap == kCyclic ? product.back() : 0;
  --product[0];
  return std::ranges::all_of(product,
                             [&](int64_t x) { return (x - times_phi) % ring.modulus == 0; });
}

TEST(PolymulTest, AnElementWithNoInverseSpoilsNoOther) {
  TestRandom random(2);
  for (const Ring& ring : kRings) {
    std::vector<Polynomial> in = Sample(ring, random), out(kCount);
    in[0][0] = in[1][0] = 0;  // Otherwise, multiples of Phi.
    for (const size_t zero : {kCount, size_t{40}}) {
      if (zero < kCount) in[zero] = {};
      for (const Isa isa : SupportedIsas()) {
        if (zero < kCount && isa != BestIsa()) continue;
        Multiplier multiplier(isa, kCount);
        std::vector<bool> invertible(kCount, true);
        InvertAll(multiplier, ring, in, out, invertible);
        for (size_t i = 0; i < kCount; ++i) {
          ASSERT_EQ(invertible[i], i != zero);
          if (i == zero || i % 4 != 0) continue;
          ASSERT_TRUE(AreInverses(ring, in[i], out[i])) << ring.modulus << ", item " << i;
        }
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::polymul
