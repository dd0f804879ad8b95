// Gaussian elimination and products over GF(2), in constant time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/bytes.h"
#include "core/base/constant_time.h"
#include "core/base/secret.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// Stored as bands of columns, one vector wide, so that a pass over the rows reads memory in order.
class BitMatrix {
 public:
  using V = simd::Words;
  static constexpr size_t kBandBits = 8 * sizeof(V);

  // Zero at first. It has room for the columns up to the next multiple of 512.
  BitMatrix(size_t rows, size_t columns)
      : rows_(rows),
        bands_(DivideRoundingUp(columns, kBandBits)),
        data_(rows * RoundUp(columns, 512) / kBandBits),
        masks_(4 * rows) {
    std::memset(data_.data(), 0, data_.size() * sizeof(V));
  }

  uint64_t& Word(size_t row, size_t index) const {
    constexpr size_t kWords = simd::kWordCount<V>;
    return reinterpret_cast<uint64_t*>(Band(index / kWords) + row)[index % kWords];
  }

  uint64_t BitMask(size_t row, size_t column) const {
    return MaskFromBit(Word(row, column / 64) >> column % 64);
  }

  // The 64 bits of a row from `column` on. The next word must exist.
  uint64_t Window(size_t row, size_t column) const {
    return (Word(row, column / 64) >> column % 64) |
           (Word(row, column / 64 + 1) << 1 << (63 - column % 64));
  }

  void FlipWindow(size_t row, size_t column, uint64_t bits) {
    Word(row, column / 64) ^= bits << column % 64;
    Word(row, column / 64 + 1) ^= bits >> 1 >> (63 - column % 64);
  }

  // With the columns before `pivot` those of the identity, makes that column one too by adding
  // rows. Returns a mask that says whether it could.
  uint64_t Eliminate(size_t pivot) {
    uint64_t* const clear = masks_.data();
    uint64_t* const gather = clear + rows_;
    for (size_t row = 0; row < rows_; ++row) clear[row] = BitMask(row, pivot);
    uint64_t found = clear[pivot];
    clear[pivot] = 0;
    for (size_t row = pivot + 1; row < rows_; ++row) {
      gather[row] = clear[row] & ~found;
      found |= clear[row];
    }
    for (size_t band = pivot / kBandBits; band < bands_; ++band) {
      V* const v = Band(band);
      V sum = v[pivot];
      for (size_t row = pivot + 1; row < rows_; ++row) sum ^= v[row] & gather[row];
      v[pivot] = sum;
      for (size_t row = 0, rows = rows_; row < rows; ++row) v[row] ^= sum & clear[row];
    }
    return found;
  }

  // Multiplies the square that starts at `column` by `right`, which has as many rows.
  void MultiplySquare(size_t column, const BitMatrix& right, MutableRows product) {
    for (size_t first = 0; first < rows_; first += 4) {
      const size_t count = rows_ - first < 4 ? rows_ - first : 4;
      for (size_t i = 0; i < 4; ++i) {
        for (size_t k = 0; k < rows_; ++k) {
          masks_[4 * k + i] = i < count ? BitMask(first + i, column + k) : 0;
        }
      }
      for (size_t offset = 0; offset < product.size; offset += sizeof(V)) {
        V sums[4];
        SumMaskedRows(right.Band(offset / sizeof(V)), sums);
        const size_t size = product.size - offset < sizeof(V) ? product.size - offset : sizeof(V);
        for (size_t i = 0; i < count; ++i) std::memcpy(product[first + i] + offset, &sums[i], size);
      }
    }
  }

 private:
  V* Band(size_t band) const { return data_.data() + band * rows_; }

  void SumMaskedRows(const V* band, V* out) const {
    V sums[4] = {};
    for (size_t k = 0; k < rows_; ++k) {
      PQBATCH_UNROLL
      for (size_t i = 0; i < 4; ++i) sums[i] ^= band[k] & masks_[4 * k + i];
    }
    PQBATCH_UNROLL
    for (size_t i = 0; i < 4; ++i) out[i] = sums[i];
  }

  size_t rows_;
  size_t bands_;
  Scratch<V> data_;
  Scratch<uint64_t> masks_;
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
