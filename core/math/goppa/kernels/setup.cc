// Parity-check matrices, for making and preparing keys. One support element per lane.
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/constant_time.h"
#include "core/base/secret.h"
#include "core/math/goppa/kernels/bit_matrix.h"
#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/kernels/semi_systematic.h"
#include "core/simd/kernels/transpose.h"

namespace pqbatch::goppa::PQBATCH_TARGET {
namespace {

constexpr size_t kLanes = simd::kLaneCount<Words4>;

// Up to 256 points, and g at each. The spare lanes have zero for both.
template <int M>
struct Evaluation {
  Evaluation(const Gf* g, size_t t, const Gf* points, size_t available)
      : count(available < kLanes ? available : kLanes) {
    using E = Element<M, Words4>;
    Slice(points, count, point);
    value = E::All(g[t]);
    for (size_t i = t; i-- > 0;) {
      Multiply(value, point, value);
      Copy(value + E::All(g[i]), value);
    }
    Words4 used{};
    for (size_t i = 0; i < count; ++i) used[i / 64] |= uint64_t{1} << i % 64;
    for (Words4& plane : value.planes) plane &= used;
  }

  size_t count;
  Element<M, Words4> point;
  Element<M, Words4> value;
};

template <int M>
void Evaluate(const Params& params, const Gf* g, const Gf* points, size_t count, Gf* values) {
  for (size_t first = 0; first < count; first += kLanes) {
    const Evaluation<M> group(g, params.error_weight, points + first, count - first);
    for (size_t i = 0; i < group.count; ++i) values[first + i] = Lane(group.value, i);
  }
}

template <int M>
void SyndromeColumns(const Params& params, const Gf* g, const Gf* support, size_t word_bits,
                     Strip* columns) {
  const size_t t = params.error_weight;
  const size_t column_count = RoundUp(word_bits, 64);
  const Scratch<Words4> planes(SyndromeStrips(params) * kStripBits);
  std::memset(planes.data(), 0, planes.size() * sizeof(Words4));
  for (size_t first = 0; first < word_bits; first += kLanes) {
    const Evaluation<M> group(g, t, support + first, word_bits - first);
    Element<M, Words4> term;
    Invert(group.value, term);
    Square(term, 1, term);
    for (size_t j = 0; j < 2 * t; ++j, Multiply(term, group.point, term)) {
      for (int b = 0; b < M; ++b) planes[2 * t * b + j] = term[b];
    }
    for (size_t strip = 0; strip < SyndromeStrips(params); ++strip) {
      auto* const out = reinterpret_cast<uint8_t*>(columns + strip * column_count + first);
      simd::PlanesToRows(&planes[strip * kStripBits], {out, sizeof(Strip), sizeof(Strip)},
                         RoundUp(group.count, 64));
    }
  }
}

// Row j * M + b gets bit b of a^j / g(a), with one column for each of `count` support elements a.
template <int M>
void FillChecks(size_t t, const Gf* g, const Gf* support, size_t count, BitMatrix& matrix) {
  for (size_t first = 0; first < count; first += kLanes) {
    const Evaluation<M> group(g, t, support + first, count - first);
    Element<M, Words4> term;
    Invert(group.value, term);
    for (size_t j = 0; j < t; ++j, Multiply(term, group.point, term)) {
      for (int b = 0; b < M; ++b) {
        for (size_t w = 0; w < 4; ++w) matrix.Word(j * M + b, first / 64 + w) = term[b][w];
      }
    }
  }
}

// Inverts the matrix's left square first, so that a key that must be discarded costs no more.
bool SystematicForm(const Params& params, const Gf* g, Gf* support, uint64_t* pivots,
                    uint8_t* matrix) {
  const auto fill_checks = params.field_bits == 12 ? FillChecks<12> : FillChecks<13>;
  const size_t rows = params.check_bits();
  const size_t inverse_column = RoundUp(rows + kSpareColumns, 64);
  BitMatrix left(rows, inverse_column + rows);
  fill_checks(params.error_weight, g, support, rows + kSpareColumns, left);
  for (size_t row = 0; row < rows; ++row) {
    left.Word(row, (inverse_column + row) / 64) = uint64_t{1} << row % 64;
  }
  for (size_t row = 0; row < rows; ++row) {
    if (pivots != nullptr && row == rows - kLastRows) *pivots = MovePivots(row, left, support);
    // Public: a key without this pivot is discarded, and every key that is kept has them all.
    if (!Declassified(left.Eliminate(row))) return false;
  }
  BitMatrix right(rows, params.length - rows);
  fill_checks(params.error_weight, g, support + rows, params.length - rows, right);
  left.MultiplySquare(inverse_column, right, {matrix, params.row_bytes(), params.row_bytes()});
  return true;
}

}  // namespace

const SetupKernels kSetupKernels = {
    .evaluate =
        [](const Params& params, const Gf* g, const Gf* points, size_t count, Gf* values) {
          (params.field_bits == 12 ? Evaluate<12> : Evaluate<13>)(params, g, points, count, values);
        },
    .syndrome_columns =
        [](const Params& params, const Gf* g, const Gf* support, size_t word_bits, Strip* columns) {
          (params.field_bits == 12 ? SyndromeColumns<12> : SyndromeColumns<13>)(params, g, support,
                                                                                word_bits, columns);
        },
    .systematic_form = SystematicForm,
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
