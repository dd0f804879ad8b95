#include "core/math/qcmdpc/ring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/math/qcmdpc/inversion.h"
#include "core/math/qcmdpc/naive.h"

namespace pqbatch::qcmdpc::naive {
namespace {

class RingTest : public testing::TestWithParam<Setting> {
 protected:
  // Random ones, and those with the longest gaps, the shortest, and stops that fall on waypoints.
  std::vector<List> KeyLists() {
    List lowest(d_);
    std::iota(lowest.begin(), lowest.end(), 0);
    List highest = lowest;
    for (uint32_t& exponent : highest) exponent = r_ - 1 - exponent;
    List ends = lowest;
    ends.back() = r_ - 1;
    List on_waypoints = lowest;
    for (size_t i = 1; i <= 10; ++i) {
      for (size_t k = 0; k < 3; ++k) {
        const size_t rotation = (i + 1) * ((128 << k) - 1);
        on_waypoints[6 * i + 2 * k] = rotation;
        on_waypoints[6 * i + 2 * k + 1] = r_ - rotation;
      }
    }
    return {RandomList(random_, d_, r_),
            RandomList(random_, d_, r_),
            lowest,
            highest,
            ends,
            on_waypoints};
  }

  Walk Plan(const List& list, WalkPurpose purpose) const {
    Walk walk;
    kernels_.plan_walk(r_, ReadExponents(ListBytes(list)), purpose, walk);
    return walk;
  }

  // So that a result cannot lean on what its memory held.
  Polynomial Dirty() {
    std::fill_n(ring_.scratch(), ScratchWords(r_), 0xa5a5a5a5a5a5a5a5);
    Polynomial dirty(PaddedWords(r_), ~uint64_t{0});
    return dirty;
  }

  Ring ring_{*GetParam().params, GetParam().isa};
  const Kernels& kernels_ = ring_.kernels();
  const size_t r_ = ring_.params().length;
  const size_t d_ = ring_.params().key_weight;
  TestRandom random_{r_};
};

TEST_P(RingTest, DenseProductMatchesNaiveCode) {
  const Bits a = RandomBits(random_, r_);
  const Bits b = RandomBits(random_, r_);
  Polynomial out = Dirty();
  ring_.Multiply(Pack(a), Pack(b), out);
  EXPECT_TRUE(out == Pack(Product(Support(a), b)));

  // As r is odd, the polynomial of all ones is its own square.
  const Polynomial ones = Pack(Bits(r_, 1));
  out = ones;
  ring_.Multiply(out, out, out);
  EXPECT_TRUE(out == ones);
}

TEST_P(RingTest, BothProductsMatchNaiveCodeForAnyKey) {
  for (const List& list : KeyLists()) {
    const Bits b = RandomBits(random_, r_);
    const Polynomial expected = Pack(Product(list, b));
    Polynomial out = Dirty();
    kernels_.multiply_sparse(r_, Plan(list, WalkPurpose::kProduct), Pack(b).data(), out.data(),
                             ring_.scratch());
    EXPECT_TRUE(out == expected) << "sparse, ending in " << list.back();
    ring_.Multiply(Pack(Dense(list, r_)), Pack(b), out);
    EXPECT_TRUE(out == expected) << "dense, ending in " << list.back();
  }
}

TEST_P(RingTest, CountersMatchNaiveCodeAtEveryThreshold) {
  Polynomial counters(kCounterBits * PaddedWords(r_), ~uint64_t{0});
  for (const List& list : KeyLists()) {
    // From empty to full, so that the counters run from 0 to d.
    Bits syndrome(r_);
    for (size_t i = 0; i < r_; ++i) syndrome[i] = random_.Below(r_) < i;
    if (list[0] == 0 && list.back() == r_ - 1) syndrome.assign(r_, 1);
    Polynomial out = Dirty();
    kernels_.count(r_, Plan(list, WalkPurpose::kCounters), Pack(syndrome).data(), counters.data(),
                   ring_.scratch());

    const Bits values = Counters(list, syndrome);
    std::vector<List> positions(256);
    for (size_t j = 0; j < r_; ++j) positions[values[j]].push_back(j);
    Polynomial expected = ring_.Zero();
    for (int threshold = 255; threshold >= 0; --threshold) {
      for (const uint32_t j : positions[threshold]) expected[j / 64] |= uint64_t{1} << j % 64;
      kernels_.at_least(r_, counters.data(), threshold, out.data());
      ASSERT_TRUE(out == expected) << threshold << ", ending in " << list.back();
    }
  }
}

TEST_P(RingTest, SquaringDoublesEachExponent) {
  const Bits a = RandomBits(random_, r_);
  size_t factor = 1;
  for (size_t times = 0; times < r_; ++times, factor = 2 * factor % r_) {
    if (times > 3 && times != r_ / 2 && random_.Below(r_) > 10) continue;
    Bits expected(r_);
    for (size_t i = 0; i < r_; ++i) expected[i * factor % r_] = a[i];
    Polynomial out = Dirty();
    ring_.Square(Pack(a), times, out);
    EXPECT_TRUE(out == Pack(expected)) << times;
  }
}

TEST_P(RingTest, AnInverseTimesItsPolynomialIsOne) {
  for (const List& list : {List{0}, RandomList(random_, d_, r_)}) {
    const Polynomial inverse = Invert(ring_, Pack(Dense(list, r_)));
    Bits bits(r_);
    for (size_t i = 0; i < r_; ++i) bits[i] = inverse[i / 64] >> i % 64 & 1;
    EXPECT_EQ(Support(Product(list, bits)), List{0});
  }
}

TEST_P(RingTest, WeightCountsBits) {
  for (const Bits& a : {Bits(r_), Bits(r_, 1), RandomBits(random_, r_)}) {
    EXPECT_EQ(ring_.Weight(Pack(a)), Support(a).size());
  }
}

TEST_P(RingTest, SamplerMatchesTheSpecificationEvenWhenValuesRepeat) {
  for (const size_t count : {size_t{1}, size_t{17}, d_, ring_.params().error_weight}) {
    for (const size_t limit : {count, count + 5, 2 * count, 2 * r_}) {
      for (const Bytes& stream :
           {random_.NextBytes(4 * count), Bytes(4 * count), Bytes(4 * count, 0xff)}) {
        List expected(count);
        for (size_t i = count, word = 0; i-- > 0; ++word) {
          const uint32_t v = i + (uint64_t{Load<uint32_t>(&stream[4 * word])} * (limit - i) >> 32);
          expected[i] = std::count(expected.begin() + i + 1, expected.end(), v) > 0 ? i : v;
        }
        const Exponents got = ring_.Sample(stream, limit);
        EXPECT_EQ(List(got.values, got.values + got.count), expected) << count << " of " << limit;
      }
    }
  }
}

TEST_P(RingTest, ExpandSplitsAnErrorAtR) {
  List list = RandomList(random_, ring_.params().error_weight - 6, 2 * r_);
  for (const size_t edge : {size_t{0}, r_ - 1, r_, r_ + 1, 2 * r_ - 1, size_t{1} << 31}) {
    list.push_back(edge);
  }
  for (const size_t first : {size_t{0}, r_}) {
    Bits expected(r_);
    for (const uint32_t exponent : list) {
      if (exponent >= first && exponent < first + r_) expected[exponent - first] = 1;
    }
    Polynomial out = Dirty();
    ring_.Expand(ReadExponents(ListBytes(list)), first, out);
    EXPECT_TRUE(out == Pack(expected)) << first;
  }
}

TEST_P(RingTest, LowestExponentsUndoesExpand) {
  for (const List& list : KeyLists()) {
    const Bits dense = Dense(list, r_);
    List expected = Support(dense);
    expected.resize(d_);
    const Exponents got = ring_.LowestExponents(Pack(dense), d_);
    EXPECT_EQ(List(got.values, got.values + got.count), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, RingTest, testing::ValuesIn(EverySetting()),
                         [](const auto& info) { return info.param.name(); });

}  // namespace
}  // namespace pqbatch::qcmdpc::naive
