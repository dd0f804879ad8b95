#include "core/math/ntt/transform.h"

#include <bit>

namespace pqbatch::ntt {

int PowerModulo(int64_t base, int exponent, int modulus) {
  int64_t power = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) power = power * base % modulus;
  }
  return static_cast<int>(power);
}

size_t ReverseBits(size_t value, int bits) {
  size_t reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed |= (value >> bit & 1) << (bits - 1 - bit);
  return reversed;
}

Transform::Transform(size_t n, int q, int root) {
  const auto times_r = [=](int64_t x) { return static_cast<int>(((x << 16) + q / 2) % q - q / 2); };
  const int order = 2 * static_cast<int>(n);
  tables_.q = q;
  tables_.q_inverse = PowerModulo(q, (1 << 15) - 1, 1 << 16);
  tables_.reciprocal = ((1 << 15) + q / 2) / q;
  tables_.layers = std::countr_zero(n);
  const auto set = [&](Multipliers& multipliers, size_t at, int exponent) {
    multipliers.times_r[at] = times_r(PowerModulo(root, exponent, q));
    multipliers.over_q[at] = multipliers.times_r[at] * tables_.q_inverse;
  };
  for (int layer = 0; layer < tables_.layers; ++layer) {
    for (size_t i = 0, blocks = size_t{1} << layer; i < Period(layer); ++i) {
      const int exponent = ReverseBits(blocks + i % blocks, tables_.layers);
      set(tables_.forward, LayerStart(layer) + i, exponent);
      set(tables_.inverse, LayerStart(layer) + i, order - exponent);
    }
  }
  r_ = times_r(1);
  r_squared_ = times_r(1 << 16);
  r_over_n_ = times_r(PowerModulo(n, q - 2, q));
}

}  // namespace pqbatch::ntt
