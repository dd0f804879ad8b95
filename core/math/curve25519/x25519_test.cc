#include "core/math/curve25519/x25519.h"

#include <gtest/gtest.h>
#include <sodium/crypto_scalarmult.h>

#include <algorithm>

#include "core/math/curve25519/kernels/kernels.h"
#include "tests/support/testing.h"

namespace pqbatch::curve25519 {
namespace {

Bytes Point(uint8_t first, uint8_t middle, uint8_t last) {
  Bytes point(kBytes, middle);
  point.front() = first;
  point.back() = last;
  return point;
}

// 0 to 20, p - 3 to 2^255 - 1 and the points of order 8, each with the top bit clear and set. About
// half of the small numbers are on the twist, as 2 is.
std::vector<Bytes> EdgePoints() {
  std::vector<Bytes> points = {
      FromHex("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
      FromHex("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157")};
  for (int first = 0; first <= 20; ++first) points.push_back(Point(first, 0, 0));
  for (int first = 0xea; first <= 0xff; ++first) points.push_back(Point(first, 0xff, 0x7f));
  for (Bytes point : std::vector(points)) {
    point.back() |= 0x80;
    points.push_back(point);
  }
  return points;
}

Bytes LibsodiumProduct(ByteView scalar, ByteView point) {
  Bytes product(kBytes);
  return crypto_scalarmult(product.data(), scalar.data(), point.data()) == 0 ? product
                                                                             : Bytes(kBytes);
}

TEST(LowOrderTest, HoldsForJustThePointsThatGiveZero) {
  const Bytes scalar = TestRandom(1).NextBytes(kBytes);
  int found = 0;
  for (const Bytes& point : EdgePoints()) {
    EXPECT_EQ(HasLowOrder(point), LibsodiumProduct(scalar, point) == Bytes(kBytes)) << Hex(point);
    if (!HasLowOrder(point)) continue;
    ++found;
    for (size_t i = 1; i < kBytes; ++i) {
      Bytes near = point;
      near[i] ^= 4;
      EXPECT_FALSE(HasLowOrder(near)) << Hex(near);
    }
  }
  EXPECT_EQ(found, 14);
}

class X25519Test : public testing::TestWithParam<Isa> {
 protected:
  // Checks Multiply, and the kernel at sizes and on targets where Multiply would not choose it.
  static void ExpectAsLibsodium(ByteView scalar, const std::vector<Bytes>& points) {
    constexpr uint8_t kUntouched = 0xa5;
    constexpr size_t kStride = kBytes + 3;
    const Bytes blank((points.size() + 8) * kStride, kUntouched);
    Bytes expected = blank;
    for (size_t i = 0; i < points.size(); ++i) {
      std::ranges::copy(LibsodiumProduct(scalar, points[i]), &expected[i * kStride]);
    }
    const std::vector<ByteView> views(points.begin(), points.end());
    Bytes products = blank;
    Multiply(GetParam(), scalar, views, {products.data(), kStride, kBytes});
    EXPECT_EQ(Hex(products), Hex(expected)) << points.size() << " points";
    if (points.empty()) return;
    products = blank;
    KernelsFor(GetParam())
        .multiply({scalar.data(), 0, kBytes}, views.data(), {products.data(), kStride, kBytes},
                  views.size());
    EXPECT_EQ(Hex(products), Hex(expected)) << points.size() << " points, all in lanes";
  }

  // Of the random points, half are on the twist.
  std::vector<Bytes> MixedPoints(size_t count) {
    std::vector<Bytes> points(count);
    for (Bytes& point : points) {
      point =
          random_.Below(3) == 0 ? edges_[random_.Below(edges_.size())] : random_.NextBytes(kBytes);
    }
    return points;
  }

  TestRandom random_{1};
  const std::vector<Bytes> edges_ = EdgePoints();
};

INSTANTIATE_TEST_SUITE_P(All, X25519Test, testing::ValuesIn(SupportedIsas()),
                         [](const auto& test) { return std::string(ExactIsaName(test.param)); });

TEST_P(X25519Test, MatchesAtEveryBatchSizeNearABoundary) {
  for (size_t count = 0; count <= 261; count = count == 33 ? 251 : count + 1) {
    ExpectAsLibsodium(random_.NextBytes(kBytes), MixedPoints(count));
  }
}

TEST_P(X25519Test, EachLaneMayHaveItsOwnScalar) {
  for (size_t count = 0; count <= 20; ++count) {
    const Bytes bytes = random_.NextBytes(count * kBytes);
    const Rows scalars{bytes.data(), kBytes, kBytes};
    const std::vector<Bytes> points = MixedPoints(count);
    std::string products, public_points;
    for (size_t i = 0; i < count; ++i) {
      products += Hex(LibsodiumProduct({scalars[i], kBytes}, points[i]));
      public_points += Hex(LibsodiumProduct({scalars[i], kBytes}, Point(9, 0, 0)));
    }
    Bytes out(count * kBytes);
    Multiply(GetParam(), scalars, std::vector<ByteView>(points.begin(), points.end()),
             {out.data(), kBytes, kBytes});
    EXPECT_EQ(Hex(out), products) << count << " points";
    PublicPoints(GetParam(), scalars, {out.data(), kBytes, kBytes}, count);
    EXPECT_EQ(Hex(out), public_points) << count << " points";
  }
}

TEST_P(X25519Test, MatchesOnEveryEdgeWithExtremeScalars) {
  for (const uint8_t fill : {0x00, 0xff, 0x55, 0xaa}) {
    ExpectAsLibsodium(Bytes(kBytes, fill), edges_);
  }
}

TEST_P(X25519Test, ALowOrderPointInAnyPlaceSpoilsNoOther) {
  std::vector<Bytes> low_order = edges_;
  std::erase_if(low_order, [](const Bytes& point) { return !HasLowOrder(point); });
  for (size_t place = 0; place < 24; ++place) {
    std::vector<Bytes> points(24);
    for (Bytes& point : points) point = random_.NextBytes(kBytes);
    points[place] = low_order[place % low_order.size()];
    ExpectAsLibsodium(random_.NextBytes(kBytes), points);
  }
  ExpectAsLibsodium(random_.NextBytes(kBytes), low_order);
}

// A product under 19, or just under p, is where the last reduction can go wrong, and no random
// point gives one. A scalar of 5 times the group's order less 1 takes each point of the group to
// its negative, which has the same coordinate.
TEST_P(X25519Test, ReducesTheSmallestAndLargestProducts) {
  const Bytes scalar = FromHex("a023cdd083ef5bb82f10d62e59e15a6800000000000000000000000000000050");
  ASSERT_EQ(LibsodiumProduct(scalar, Point(9, 0, 0)), Point(9, 0, 0));
  std::vector<Bytes> points = edges_;
  for (int first = 0; first < 0xea; ++first) points.push_back(Point(first, 0xff, 0x7f));
  ExpectAsLibsodium(scalar, points);
}

}  // namespace
}  // namespace pqbatch::curve25519
