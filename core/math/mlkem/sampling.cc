#include "core/math/mlkem/sampling.h"

#include <cstring>

#include "core/math/mlkem/encoding.h"
#include "core/simd/keccak.h"

namespace pqbatch::mlkem {
namespace {

// Enough for 99 entries in 100.
constexpr size_t kUsualStreamBytes = 3 * simd::kShake128.rate;

// Algorithm 7. Returns false if the stream ends too soon.
bool SampleUniform(ByteView stream, Poly& poly) {
  uint16_t accepted[kDegree + 1];
  int count = 0;
  for (size_t i = 0; i < stream.size() && count < kDegree; i += 3) {
    for (const uint16_t candidate : {First12(&stream[i]), Second12(&stream[i])}) {
      accepted[count] = candidate;
      count += candidate < kQ;
    }
  }
  if (count < kDegree) return false;
  std::memcpy(poly.coefficients, accepted, sizeof poly.coefficients);
  return true;
}

}  // namespace

std::vector<Poly> SampleMatrix(Isa isa, int rank, const uint8_t* seed) {
  constexpr size_t kInputBytes = kSymmetricBytes + 2;
  uint8_t inputs[kMaxRank * kMaxRank][kInputBytes];
  const int entries = rank * rank;
  for (int row = 0; row < rank; ++row) {
    for (int column = 0; column < rank; ++column) {
      uint8_t* const input = inputs[row * rank + column];
      std::memcpy(input, seed, kSymmetricBytes);
      input[kSymmetricBytes] = column;
      input[kSymmetricBytes + 1] = row;
    }
  }
  Bytes streams(entries * kUsualStreamBytes);
  simd::HashRows(isa, simd::kShake128,
                 {reinterpret_cast<const uint8_t*>(inputs), kInputBytes, kInputBytes},
                 {streams.data(), kUsualStreamBytes, kUsualStreamBytes}, entries);

  std::vector<Poly> matrix(entries);
  Bytes longer;
  for (int i = 0; i < entries; ++i) {
    ByteView stream(&streams[i * kUsualStreamBytes], kUsualStreamBytes);
    while (!SampleUniform(stream, matrix[i])) {
      longer.resize(stream.size() + simd::kShake128.rate);
      simd::HashRows(isa, simd::kShake128, {inputs[i], 0, kInputBytes},
                     {longer.data(), 0, longer.size()}, 1);
      stream = longer;
    }
  }
  return matrix;
}

void SampleNoiseBytes(const Params& params, Isa isa, Rows seeds, size_t count, int per_seed,
                      uint8_t* out) {
  const size_t size = params.noise_bytes();
  uint8_t* row = out;
  for (size_t i = 0; i < count; ++i) {
    for (int counter = 0; counter < per_seed; ++counter, row += size) {
      std::memcpy(row, seeds[i], kSymmetricBytes);
      row[kSymmetricBytes] = counter;
    }
  }
  simd::HashRows(isa, simd::kShake256, {out, size, kSymmetricBytes + 1}, {out, size, size},
                 count * per_seed);
}

}  // namespace pqbatch::mlkem
