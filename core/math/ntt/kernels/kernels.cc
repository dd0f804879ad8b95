// Every layer has the same shape, as in Pease's transform: a butterfly takes the same place in the
// two halves, and leaves its results side by side. So one loop serves every layer, size and prime.
#include "core/math/ntt/kernels/kernels.h"

#include "core/base/bytes.h"
#include "core/simd/kernels/shorts.h"

namespace pqbatch::ntt::PQBATCH_TARGET {
namespace {

using simd::MultiplyHigh;
using simd::Shorts;
using simd::Shuffle;
using simd::Splat;

constexpr size_t kLanes = simd::kShortCount<Shorts>;

struct Field {
  PQBATCH_INLINE explicit Field(const Tables& tables)
      : q(Splat(tables.q)),
        q_inverse(Splat(tables.q_inverse)),
        reciprocal(Splat(tables.reciprocal)) {}

  // For a prime under 19,000, each of these leaves less than 2^14, so two can be added.
  PQBATCH_INLINE Shorts Settle(Shorts x) const {
    return x - simd::MultiplyRounded(x, reciprocal) * q;
  }
  PQBATCH_INLINE Shorts Times(Shorts x, Shorts times_r, Shorts over_q) const {
    return MultiplyHigh(x, times_r) - MultiplyHigh(x * over_q, q);
  }
  PQBATCH_INLINE Shorts Times(Shorts x, const Multipliers& by, size_t at) const {
    return Times(x, Load<Shorts>(by.times_r + at), Load<Shorts>(by.over_q + at));
  }

  Shorts q;
  Shorts q_inverse;
  Shorts reciprocal;
};

void Forward(const Tables& tables, const int16_t* in, int16_t* out) {
  const Field field(tables);
  const int layers = tables.layers;
  const size_t half = size_t{1} << (layers - 1);
  alignas(Shorts) int16_t between[2][kMaxLength];
  for (int layer = 0; layer < layers; ++layer) {
    int16_t* const to = layer + 1 == layers ? out : between[layer % 2];
    const size_t start = LayerStart(layer), mask = Period(layer) - 1;
    for (size_t i = 0; i < half; i += kLanes) {
      const Shorts a = field.Settle(Load<Shorts>(in + i));
      const Shorts b = field.Times(Load<Shorts>(in + half + i), tables.forward, start + (i & mask));
      constexpr auto kFirst = [](size_t k) { return k / 2 + k % 2 * kLanes; };
      constexpr auto kSecond = [](size_t k) { return (k + kLanes) / 2 + k % 2 * kLanes; };
      Store(to + 2 * i, Shuffle<kFirst>(a + b, a - b));
      Store(to + 2 * i + kLanes, Shuffle<kSecond>(a + b, a - b));
    }
    in = to;
  }
}

void Inverse(const Tables& tables, int16_t* values) {
  const Field field(tables);
  const size_t half = size_t{1} << (tables.layers - 1);
  alignas(Shorts) int16_t between[2][kMaxLength];
  const int16_t* in = values;
  for (int layer = tables.layers - 1; layer >= 0; --layer) {
    int16_t* const to = layer == 0 ? values : between[layer % 2];
    const size_t start = LayerStart(layer), mask = Period(layer) - 1;
    for (size_t i = 0; i < half; i += kLanes) {
      const Shorts first = Load<Shorts>(in + 2 * i), second = Load<Shorts>(in + 2 * i + kLanes);
      const Shorts a = Shuffle<[](size_t k) { return 2 * k; }>(first, second);
      const Shorts b = Shuffle<[](size_t k) { return 2 * k + 1; }>(first, second);
      Store(to + i, field.Settle(a + b));
      Store(to + half + i, field.Times(a - b, tables.inverse, start + (i & mask)));
    }
    in = to;
  }
}

void InnerProduct(const Tables& tables, const int16_t* a, const int16_t* b, size_t count,
                  int16_t* out) {
  const Field field(tables);
  const size_t length = size_t{1} << tables.layers;
  for (size_t i = 0; i < length; i += kLanes) {
    Shorts sum{};
    for (size_t at = i; at < count * length; at += length) {
      const Shorts factor = Load<Shorts>(a + at);
      sum = field.Settle(sum + field.Times(Load<Shorts>(b + at), factor, factor * field.q_inverse));
    }
    Store(out + i, sum);
  }
}

void Scale(const Tables& tables, int factor, int16_t* values) {
  const Field field(tables);
  const size_t length = size_t{1} << tables.layers;
  const Shorts times_r = Splat(factor);
  for (size_t i = 0; i < length; i += kLanes) {
    const Shorts x = field.Times(Load<Shorts>(values + i), times_r, times_r * field.q_inverse);
    Store(values + i, x + (simd::ShiftRightSigned(x, 15) & field.q));
  }
}

}  // namespace

const Kernels kKernels = {
    .forward = Forward, .inverse = Inverse, .inner_product = InnerProduct, .scale = Scale};

}  // namespace pqbatch::ntt::PQBATCH_TARGET
