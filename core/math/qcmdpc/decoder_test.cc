// The vectors see only whether decoding succeeds. These tests compare the error that the decoder
// ends with, also where it is wrong, so that every pass and threshold counts.
#include "core/math/qcmdpc/decoder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/qcmdpc/inversion.h"
#include "core/math/qcmdpc/naive.h"

namespace pqbatch::qcmdpc::naive {
namespace {

using Pair = std::array<Bits, 2>;

int SpecifiedThreshold(size_t length, size_t weight) {
  const auto line = [weight](double base, double slope) { return base + slope * weight; };
  if (length == 12323) return std::max<int>(36, line(13.53, 0.0069722) + 1e-10);
  if (length == 24659) return std::max<int>(52, line(15.2588, 0.005265) + 1e-10);
  if (length == 40973) return std::max<int>(69, line(17.8785, 0.00402312) + 1e-10);
  return std::ceil(line(17.489, 0.0043536) - 1e-10);
}

Pair Decode(size_t r, const std::array<List, 2>& key, const Bits& c0) {
  Pair error = {Bits(r), Bits(r)};
  Pair counters;
  int threshold = 0;
  const auto pass = [&](const auto& flips) {
    const Bits syndrome = Sum(Product(key[0], Sum(c0, error[0])), Product(key[1], error[1]));
    threshold = SpecifiedThreshold(r, Support(syndrome).size());
    for (const int half : {0, 1}) {
      counters[half] = Counters(key[half], syndrome);
      for (size_t j = 0; j < r; ++j) error[half][j] ^= flips(half, j);
    }
  };
  const bool is_bike = r != 32749;
  for (int iteration = 0; iteration < (is_bike ? 5 : 11); ++iteration) {
    pass([&](int half, size_t j) { return counters[half][j] >= threshold; });
    if (!is_bike || iteration > 0) continue;
    const Pair first = counters;
    const int t = threshold;
    const int m = (key[0].size() + 1) / 2 + 1;
    pass([&](int half, size_t j) { return first[half][j] >= t && counters[half][j] >= m; });
    pass([&](int half, size_t j) {
      return first[half][j] >= t - 3 && first[half][j] < t && counters[half][j] >= m;
    });
  }
  return error;
}

TEST(ThresholdTest, FollowsItsFormulaAtEveryWeight) {
  for (const Params* params : {&kBikeL1, &kBikeL3, &kBikeL5, &kQcBits32749}) {
    for (size_t weight = 0; weight <= params->length; ++weight) {
      ASSERT_EQ(Threshold(params->threshold, weight), SpecifiedThreshold(params->length, weight))
          << params->length << " at " << weight;
    }
  }
}

class DecoderTest : public testing::TestWithParam<Setting> {};

TEST_P(DecoderTest, EndsWhereNaiveCodeDoesWhetherOrNotItSucceeds) {
  const Params& params = *GetParam().params;
  const size_t r = params.length;
  TestRandom random(r);
  const Sparse h0(RandomList(random, params.key_weight, r), r);
  const Sparse h1(RandomList(random, params.key_weight, r), r);
  Ring ring(params, GetParam().isa);
  Polynomial h = Invert(ring, h0.packed);
  ring.Multiply(h, h1.packed, h);
  Bits public_key(r);
  for (size_t i = 0; i < r; ++i) public_key[i] = h[i / 64] >> i % 64 & 1;

  Decoder decoder(ring, h0.view(), h1.view());
  std::vector<bool> decoded;
  for (const size_t percent : {100, 108, 112, 116, 125}) {
    const Bits both = Dense(RandomList(random, params.error_weight * percent / 100, 2 * r), 2 * r);
    const Pair sent = {Bits(both.begin(), both.begin() + r), Bits(both.begin() + r, both.end())};
    const Bits c0 = Sum(sent[0], Product(Support(sent[1]), public_key));
    const Pair expected = Decode(r, {h0.exponents, h1.exponents}, c0);
    const Error& error = decoder.Decode(Pack(c0));
    EXPECT_TRUE(error[0] == Pack(expected[0]) && error[1] == Pack(expected[1])) << percent;
    decoded.push_back(expected == sent);
  }
  EXPECT_TRUE(decoded.front());
  EXPECT_FALSE(decoded.back());
}

INSTANTIATE_TEST_SUITE_P(, DecoderTest, testing::ValuesIn(EverySetting()),
                         [](const auto& info) { return info.param.name(); });

}  // namespace
}  // namespace pqbatch::qcmdpc::naive
