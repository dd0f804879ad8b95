// Montgomery's ladder with a point and a scalar in each lane.
#include "core/base/secret.h"
#include "core/math/curve25519/kernels/field.h"
#include "core/math/curve25519/kernels/kernels.h"

namespace pqbatch::curve25519::PQBATCH_TARGET {
namespace {

constexpr uint32_t kA24 = 121665;  // (A - 2) / 4, for the curve's A.

// Clamping sets this bit, and clears those above it and the lowest three.
constexpr int kTopBit = 254;
constexpr int kClearedBits = 3;

// The coordinate u = x / z. Both are tight.
struct Point {
  Element x, z;
};

// x + z and x - z, from which both of the ladder's formulas start.
struct Diagonals {
  Element plus, minus;
};

PQBATCH_INLINE void ToDiagonals(const Point& point, Diagonals& out) {
  Add(point.x, point.z, out.plus);
  Subtract(point.x, point.z, out.minus);
}

PQBATCH_INLINE void CopyIf(Words mask, const Diagonals& from, Diagonals& to) {
  PQBATCH_UNROLL
  for (int i = 0; i < kLimbs; ++i) {
    to.plus[i] = simd::Blend(mask, from.plus[i], to.plus[i]);
    to.minus[i] = simd::Blend(mask, from.minus[i], to.minus[i]);
  }
}

void Double(const Diagonals& point, Point& out) {
  Element aa;
  Element bb;
  Element e;
  Square(point.plus, aa);
  Square(point.minus, bb);
  Subtract(aa, bb, e);
  MultiplyAdd(e, kA24, aa, out.z);
  Multiply(aa, bb, out.x);
  Multiply(e, out.z, out.z);
}

// The sum of two points whose difference has the coordinate u. Their order does not matter.
void AddPoints(const Diagonals& p, const Diagonals& q, const Element& u, Point& out) {
  Point cross;
  Diagonals both;
  Multiply(p.plus, q.minus, cross.x);
  Multiply(p.minus, q.plus, cross.z);
  ToDiagonals(cross, both);
  Square(both.minus, out.z);
  Square(both.plus, out.x);
  Multiply(out.z, u, out.z);
}

// After the bits that spell n, the ladder holds the multiples n and n + 1. `even` is whichever of
// them is even, so a step needs no swap: it adds the two, and doubles `odd` if its bit differs from
// the one before, and otherwise `even`.
void Ladder(const Words* scalar, const Element& u, Point& even) {
  Point odd{u, One()};
  Diagonals p;
  Diagonals q;
  ToDiagonals(odd, p);
  Double(p, even);
  Words last_bit = Splat(1);
  for (int i = kTopBit - 1; i >= 0; --i) {
    const Words bit = i < kClearedBits ? Words{} : scalar[i / 64] >> i % 64 & 1;
    ToDiagonals(even, p);
    ToDiagonals(odd, q);
    if (i >= kClearedBits) AddPoints(p, q, u, odd);  // After that, only `even` is doubled.
    CopyIf(-(bit ^ last_bit), q, p);
    Double(p, even);
    last_bit = bit;
  }
}

// Where z is zero, makes the point 0 / 1. That has the same encoding, and leaves a product of z's
// invertible.
void ReplaceInfinity(Point& point) {
  ReduceFully(point.z);
  Words any{};
  for (const Words& limb : point.z.limbs) any |= limb;
  const Words is_zero = (any - 1) >> 63;
  point.z[0] |= is_zero;
  for (Words& limb : point.x.limbs) limb &= is_zero - 1;
}

// Along each lane, x[i] / z[i] = x[i] * (z[0] ... z[i - 1]) / (z[0] ... z[i]). The way up makes the
// numerators, and the way down gets each denominator's inverse from the next one's.
void MultiplyPoints(Rows scalars, const ByteView* points, MutableRows products, size_t count) {
  const size_t groups = (count + kLanes - 1) / kLanes;
  const Scratch<Point> results(groups);
  Element denominator = One();
  for (size_t group = 0; group < groups; ++group) {
    Element u{};  // Spare lanes keep the point 0.
    Words scalar[4] = {};
    for (size_t lane = 0, i = group * kLanes; lane < kLanes && i < count; ++lane, ++i) {
      LoadLane(points[i].data(), lane, u);
      for (size_t w = 0; w < 4; ++w) scalar[w][lane] = Load<uint64_t>(scalars[i] + 8 * w);
    }
    Point& result = results[group];
    Ladder(scalar, u, result);
    ReplaceInfinity(result);
    Multiply(result.x, denominator, result.x);
    Multiply(denominator, result.z, denominator);
  }
  Element inverse = Inverse(denominator);
  for (size_t group = groups; group-- > 0;) {
    Point& result = results[group];
    Multiply(result.x, inverse, result.x);
    Multiply(inverse, result.z, inverse);
    ReduceFully(result.x);
    for (size_t lane = 0, i = group * kLanes; lane < kLanes && i < count; ++lane, ++i) {
      StoreLane(result.x, lane, products[i]);
    }
  }
}

}  // namespace

const Kernels kKernels = {.lanes = kLanes, .fewest = kFewestPoints, .multiply = MultiplyPoints};

}  // namespace pqbatch::curve25519::PQBATCH_TARGET
