#include "core/math/curve25519/x25519.h"

#include <sodium/core.h>
#include <sodium/crypto_scalarmult_curve25519.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/base/constant_time.h"
#include "core/base/secret.h"
#include "core/base/stage_timer.h"
#include "core/math/curve25519/kernels/kernels.h"

namespace pqbatch::curve25519 {
namespace {

constexpr size_t kStackBytes = 32 << 10;  // More than libsodium or the widest kernel uses.

// Picks libsodium's quickest code for this CPU. Its portable code serves otherwise.
[[maybe_unused]] const int kSodiumStatus = sodium_init();

using Number = std::array<uint64_t, 4>;  // The least significant word first.

constexpr uint64_t kOnes = ~uint64_t{0};

// All those under 2^255, on the curve or its twist.
constexpr Number kLowOrderPoints[] = {
    {0, 0, 0, 0},
    {1, 0, 0, 0},
    {0xaeb8413b7c7aebe0, 0x6ac49ff1fae35616, 0xfdb1329ceb8d09da, 0x00b8495f16056286},  // Order 8.
    {0x248c50a3bc959c5f, 0x5bef839c55b1d0b1, 0x868e1c58c45c4404, 0x57119fd0dd4e22d8},  // Order 8.
    {kOnes - 19, kOnes, kOnes, kOnes >> 1},                                            // p - 1.
    {kOnes - 18, kOnes, kOnes, kOnes >> 1},                                            // p.
    {kOnes - 17, kOnes, kOnes, kOnes >> 1},                                            // p + 1.
};

// libsodium calls a point of low order a failure, and may then leave `product` alone.
void MultiplyOne(const uint8_t* scalar, ByteView point, uint8_t* product) {
  std::memset(product, 0, kBytes);
  [[maybe_unused]] const int low_order =
      crypto_scalarmult_curve25519(product, scalar, point.data());
  Classify(product, kBytes);
}

// How many of `count` points go through lanes. A vector costs the same however full it is. Portable
// lanes have no multiplier of their own, and never pay.
size_t CountForLanes(Isa isa, size_t count) {
  if (isa == Isa::kPortable) return 0;
  const size_t left_over = count % KernelsFor(isa).lanes;
  return left_over < KernelsFor(isa).fewest ? count - left_over : count;
}

}  // namespace

Bytes PublicPoint(ByteView scalar) {
  Bytes point(kBytes);
  PublicPoints(Isa::kPortable, {scalar.data(), 0, kBytes}, {point.data(), 0, kBytes}, 1);
  return point;
}

void PublicPoints(Isa isa, Rows scalars, MutableRows points, size_t count) {
  const StackWiper wiper(kStackBytes);
  constexpr uint8_t kBase[kBytes] = {9};
  const std::vector<ByteView> bases(CountForLanes(isa, count), kBase);
  if (!bases.empty()) KernelsFor(isa).multiply(scalars, bases.data(), points, bases.size());
  for (size_t i = 0; i < count; ++i) {
    if (i >= bases.size()) crypto_scalarmult_curve25519_base(points[i], scalars[i]);
    Declassify(points[i], kBytes);  // It is a public key or a ciphertext.
  }
  EndStage("x25519");
}

bool HasLowOrder(ByteView point) {
  auto number = Load<Number>(point.data());
  number.back() &= kOnes >> 1;
  return std::ranges::count(kLowOrderPoints, number) > 0;
}

void Multiply(Isa isa, Rows scalars, std::span<const ByteView> points, MutableRows products) {
  const StackWiper wiper(kStackBytes);
  const size_t in_lanes = CountForLanes(isa, points.size());
  if (in_lanes > 0) KernelsFor(isa).multiply(scalars, points.data(), products, in_lanes);
  for (size_t i = in_lanes; i < points.size(); ++i) MultiplyOne(scalars[i], points[i], products[i]);
  EndStage("x25519");
}

}  // namespace pqbatch::curve25519
