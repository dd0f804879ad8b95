#include "core/math/goppa/error_vector.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "tests/support/testing.h"

namespace pqbatch::goppa {
namespace {

int Bit(const uint8_t* bytes, size_t i) { return bytes[i / 8] >> i % 8 & 1; }

// The short code's ones often collide, and the long one's lie in several blocks.
TEST(ErrorVectorTest, DrawsEveryPositionAboutEquallyOften) {
  constexpr int kErrors = 20000;
  const struct {
    Params params;
    size_t positions;
  } cases[] = {{{12, 100, 10}, 70}, {{13, 8192, 136}, 6688}};
  for (const Isa isa : SupportedIsas()) {
    for (const auto& [params, positions] : cases) {
      Bytes bytes(kErrors * params.error_bytes(), 0xff);
      const MutableRows errors{bytes.data(), params.error_bytes(), params.error_bytes()};
      RandomErrors(params, positions, isa, errors, kErrors);
      std::vector<int> counts(8 * errors.size);
      for (int i = 0; i < kErrors; ++i) {
        ASSERT_EQ(Weight({errors[i], errors.size}), params.error_weight);
        for (size_t k = 0; k < errors.size; ++k) {
          for (unsigned ones = errors[i][k]; ones != 0; ones &= ones - 1) {
            ++counts[8 * k + std::countr_zero(ones)];
          }
        }
      }
      for (size_t k = 0; k < counts.size(); ++k) {
        const double mean = k < positions ? 1.0 * kErrors * params.error_weight / positions : 0;
        ASSERT_NEAR(counts[k], mean, 9 * std::sqrt(mean)) << ExactIsaName(isa) << ", bit " << k;
      }
    }
  }
}

// Rows that are shorter than a vector, that fill their last one, and that start within a byte.
TEST(ErrorVectorTest, SyndromesAreTheMatrixTimesEachError) {
  TestRandom random(1);
  for (const Params& params :
       {Params{12, 136, 6}, Params{12, 608, 8}, Params{13, 656, 11}, Params{13, 1000, 7}}) {
    const size_t columns = params.length - params.check_bits();
    const Bytes matrix = random.NextBytes(params.matrix_bytes());
    for (const size_t count : {1, 100, 259}) {
      const Bytes bytes = random.NextBytes(count * params.error_bytes());
      const Rows errors{bytes.data(), params.error_bytes(), params.error_bytes()};
      const size_t size = params.check_bytes();
      Bytes expected(count * size);
      for (size_t i = 0; i < count; ++i) {
        for (size_t row = 0; row < params.check_bits(); ++row) {
          int sum = Bit(errors[i], row);
          for (size_t k = 0; k < columns; ++k) {
            sum ^=
                Bit(&matrix[row * params.row_bytes()], k) & Bit(errors[i], params.check_bits() + k);
          }
          expected[i * size + row / 8] |= sum << row % 8;
        }
      }
      for (const Isa isa : SupportedIsas()) {
        Bytes syndromes(expected.size(), 0xff);
        Syndromes(params, matrix, isa, errors, {syndromes.data(), size, size}, count);
        EXPECT_EQ(Hex(syndromes), Hex(expected))
            << ExactIsaName(isa) << ", " << count << " of length " << params.length;
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::goppa
