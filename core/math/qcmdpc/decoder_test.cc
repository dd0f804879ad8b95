// The vectors see only whether decoding succeeds. These tests compare the error that the decoder
// ends with, also where it is wrong, so that every pass and threshold counts.
#include "core/math/qcmdpc/decoder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <tuple>

#include "core/math/gf2x/inversion.h"
#include "core/math/gf2x/naive.h"
#include "core/math/qcmdpc/sample.h"
#include "core/simd/isa.h"

namespace pqbatch::qcmdpc {
namespace {

using namespace gf2x::naive;  // NOLINT(google-build-using-namespace)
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

class DecoderTest : public testing::TestWithParam<std::tuple<const Params*, Isa>> {
 protected:
  const Params& params_ = *std::get<const Params*>(GetParam());
  const Isa isa_ = std::get<Isa>(GetParam());
  const size_t r_ = params_.length;
  const size_t d_ = params_.key_weight;
  Ring ring_{r_, isa_};
  TestRandom random_{r_};
};

TEST_P(DecoderTest, CountersMatchNaiveCodeAtEveryThreshold) {
  Polynomial counters(kCounterBits * gf2x::PaddedWords(r_), ~uint64_t{0});
  for (const List& list : SparseLists(random_, d_, r_)) {
    // From empty to full, so that the counters run from 0 to d.
    Bits syndrome(r_);
    for (size_t i = 0; i < r_; ++i) syndrome[i] = random_.Below(r_) < i;
    if (list[0] == 0 && list.back() == r_ - 1) syndrome.assign(r_, 1);
    // So that a result cannot lean on what its memory held.
    std::fill_n(ring_.scratch(), gf2x::ScratchWords(r_), 0xa5a5a5a5a5a5a5a5);
    Polynomial out(gf2x::PaddedWords(r_), ~uint64_t{0});
    gf2x::Walk walk;
    ring_.kernels().plan_walk(r_, gf2x::ReadExponents(ListBytes(list)),
                              gf2x::WalkPurpose::kCorrelation, walk);
    CounterKernelsFor(isa_).count(r_, walk, Pack(syndrome).data(), counters.data(),
                                  ring_.scratch());

    const Bits values = Counters(list, syndrome);
    std::vector<List> positions(256);
    for (size_t j = 0; j < r_; ++j) positions[values[j]].push_back(j);
    Polynomial expected = ring_.Zero();
    for (int threshold = 255; threshold >= 0; --threshold) {
      for (const uint32_t j : positions[threshold]) expected[j / 64] |= uint64_t{1} << j % 64;
      CounterKernelsFor(isa_).at_least(r_, counters.data(), threshold, out.data());
      ASSERT_TRUE(out == expected) << threshold << ", ending in " << list.back();
    }
  }
}

TEST_P(DecoderTest, SamplerMatchesTheSpecificationEvenWhenValuesRepeat) {
  for (const size_t count : {size_t{1}, size_t{17}, d_, params_.error_weight}) {
    for (const size_t limit : {count, count + 5, 2 * count, 2 * r_}) {
      for (const Bytes& stream :
           {random_.NextBytes(4 * count), Bytes(4 * count), Bytes(4 * count, 0xff)}) {
        List expected(count);
        for (size_t i = count, word = 0; i-- > 0; ++word) {
          const uint32_t v = i + (uint64_t{Load<uint32_t>(&stream[4 * word])} * (limit - i) >> 32);
          expected[i] = std::count(expected.begin() + i + 1, expected.end(), v) > 0 ? i : v;
        }
        const gf2x::Exponents got = Sample(stream, limit, isa_);
        EXPECT_EQ(List(got.values, got.values + got.count), expected) << count << " of " << limit;
      }
    }
  }
}

TEST_P(DecoderTest, EndsWhereNaiveCodeDoesWhetherOrNotItSucceeds) {
  const Sparse h0(RandomList(random_, params_.key_weight, r_), r_);
  const Sparse h1(RandomList(random_, params_.key_weight, r_), r_);
  Polynomial h = gf2x::Invert(ring_, h0.packed);
  ring_.Multiply(h, h1.packed, h);
  Bits public_key(r_);
  for (size_t i = 0; i < r_; ++i) public_key[i] = h[i / 64] >> i % 64 & 1;

  Decoder decoder(params_, ring_, h0.view(), h1.view(), isa_);
  std::vector<bool> decoded;
  for (const size_t percent : {100, 108, 112, 116, 125}) {
    const Bits both =
        Dense(RandomList(random_, params_.error_weight * percent / 100, 2 * r_), 2 * r_);
    const Pair sent = {Bits(both.begin(), both.begin() + r_), Bits(both.begin() + r_, both.end())};
    const Bits c0 = Sum(sent[0], Product(Support(sent[1]), public_key));
    const Pair expected = Decode(r_, {h0.exponents, h1.exponents}, c0);
    const Error& error = decoder.Decode(Pack(c0));
    EXPECT_TRUE(error[0] == Pack(expected[0]) && error[1] == Pack(expected[1])) << percent;
    decoded.push_back(expected == sent);
  }
  EXPECT_TRUE(decoded.front());
  EXPECT_FALSE(decoded.back());
}

INSTANTIATE_TEST_SUITE_P(, DecoderTest,
                         testing::Combine(testing::Values(&kBikeL1, &kBikeL3, &kBikeL5,
                                                          &kQcBits32749),
                                          testing::ValuesIn(SupportedIsas())),
                         [](const auto& info) {
                           return std::to_string(std::get<const Params*>(info.param)->length) +
                                  "_" + ExactIsaName(std::get<Isa>(info.param));
                         });

}  // namespace
}  // namespace pqbatch::qcmdpc
