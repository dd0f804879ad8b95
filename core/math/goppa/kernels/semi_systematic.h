// The semi-systematic form of the Classic McEliece specification, with (mu, nu) = (32, 64). The
// form and the rule for swapping columns are that submission's: they let most keys pass at the
// first try.
//
//                start     start + 32
//     1 . . . . | * * * * * | * * * * *
//     . . . . 1 | * * * * * | * * * * *
//     ----------+-----------+----------
//     . . . . . |   the block: 32 rows, whose pivots
//     . . . . . |   may be in any of these 64 columns
//
// A pivot column is one that is no sum of columns to its left. So one sweep from left to right
// finds the pivots, with no row operation, and meets them in the order in which they are swapped.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/math/goppa/kernels/bit_matrix.h"
#include "core/math/goppa/params.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

inline constexpr size_t kLastRows = 32;      // Spec: mu.
inline constexpr size_t kBlockColumns = 64;  // Spec: nu.
inline constexpr size_t kSpareColumns = kBlockColumns - kLastRows;

// The span of the columns seen so far, each a number of kLastRows bits.
class ColumnSpan {
 public:
  // Takes in a column. Returns a mask that says whether it lay outside the span.
  uint64_t Extend(uint64_t column) {
    uint64_t grew = 0;
    for (size_t bit = 0; bit < kLastRows; ++bit) {
      const uint64_t leads = MaskFromBit(column >> bit);
      const uint64_t is_new = leads & ~MaskFromBit(basis_[bit] >> bit);
      basis_[bit] |= column & is_new;
      column ^= basis_[bit] & leads;
      grew |= is_new;
    }
    return grew;
  }

 private:
  uint64_t basis_[kLastRows] = {};  // Entry i is zero, or has i as its lowest set bit.
};

// Brings the block's pivot columns to the diagonal, and swaps their support elements there. Returns
// where they were, as a bit for each column. A missing pivot leaves a column of zeros. The spare
// columns of the matrix are cleared; those of the support stay whole. All of this is secret.
inline uint64_t MovePivots(size_t start, BitMatrix& matrix, Gf* support) {
  ColumnSpan span;
  uint64_t pivots = 0;
  uint64_t next_place = 1;         // Bit r, once r pivots are found.
  uint64_t places[kBlockColumns];  // Bit r for pivot r, and zero for any other column.
  for (size_t c = 0; c < kBlockColumns; ++c) {
    uint64_t column = 0;
    for (size_t r = 0; r < kLastRows; ++r) {
      column |= matrix.BitMask(start + r, start + c) & uint64_t{1} << r;
    }
    const uint64_t is_pivot = span.Extend(column);
    pivots |= is_pivot & uint64_t{1} << c;
    places[c] = is_pivot & next_place;
    next_place += places[c];
    for (size_t r = 0; r < kLastRows; ++r) {
      const uint64_t goes_here = MaskFromBit(places[c] >> r);
      const Gf displaced = support[start + r];
      support[start + r] = Select(goes_here, support[start + c], displaced);
      support[start + c] = Select(goes_here, displaced, support[start + c]);
    }
  }

  for (size_t row = 0; row < start + kLastRows; ++row) {
    const uint64_t before = matrix.Window(row, start);
    uint64_t after = 0;
    for (size_t c = 0; c < kBlockColumns; ++c) after |= places[c] & MaskFromBit(before >> c);
    matrix.FlipWindow(row, start, before ^ after);
  }
  return pivots;
}

}  // namespace pqbatch::goppa::PQBATCH_TARGET
