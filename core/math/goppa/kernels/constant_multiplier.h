// Multiplies secret elements by public constants, in the form that is quickest on this target.
//
//   Operand            one element per lane of V, to be added part by part
//   Import(from, to)   makes one from bit planes
//   MatrixOf(c)        what Times takes for the constant c
//   FindZeros(x, out)  sets `out` to ones in the lanes where x is zero
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/math/goppa/kernels/factor.h"
#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/public_index.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

// A matrix is linear in its constant, so the constant's low 7 bits and the rest are looked up
// apart.
template <int M, typename Entry, typename Function>
constexpr auto TabulateHalves(Function matrix_of) {
  std::array<Entry, 128 + (1 << M) / 128> table{};
  for (uint32_t i = 0; i < table.size(); ++i) table[i] = matrix_of(i < 128 ? i : (i - 128) * 128);
  return table;
}

#if defined(__GFNI__)

// An element is two bytes, and a product is four maps of bytes, one instruction each for 64 lanes.
template <int M, typename V>
class ConstantMultiplier {
 public:
  static constexpr int kGroups = simd::kWordCount<V>;  // Of 64 lanes.
  using Operand = Element<2 * kGroups, simd::Words8>;  // Part 2g + i is byte i of group g.
  using Matrix = Words4;                               // Word 2i + j maps byte j to byte i.

  static void Import(const Element<M, V>& from, Operand& to) {
    for (int group = 0; group < kGroups; ++group) {
      simd::Words8 bytes[2] = {};
      PQBATCH_UNROLL
      for (int b = 0; b < M; ++b) {
        bytes[b / 8] |= simd::Words8(_mm512_movm_epi8(from[b][group])) & kEachByte << b % 8;
      }
      to[2 * group] = bytes[0];
      to[2 * group + 1] = bytes[1];
    }
  }

  PQBATCH_INLINE static Matrix MatrixOf(Gf c) {
    return Load<Matrix>(&kMatrices[c % 128]) ^ Load<Matrix>(&kMatrices[128 + c / 128]);
  }

  PQBATCH_INLINE Operand Times(const Matrix& matrix, const Operand& v) const {
    Operand product;
    PQBATCH_UNROLL
    for (int part = 0; part < 2 * kGroups; ++part) {
      const int i = part % 2;
      product[part] = Map(matrix[2 * i], v[part - i]) ^ Map(matrix[2 * i + 1], v[part - i + 1]);
    }
    return product;
  }

  PQBATCH_INLINE static void FindZeros(const Operand& x, V& out) {
    PQBATCH_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      const auto any = __m512i(x[2 * group] | x[2 * group + 1]);
      reinterpret_cast<uint64_t*>(&out)[group] = _mm512_testn_epi8_mask(any, any);
    }
  }

 private:
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  // Byte 7 - r of `map` has the input bits whose sum is output bit r.
  PQBATCH_INLINE static simd::Words8 Map(uint64_t map, simd::Words8 bytes) {
    return simd::Words8(_mm512_gf2p8affine_epi64_epi8(__m512i(bytes), _mm512_set1_epi64(map), 0));
  }

  alignas(64) static constexpr auto kMatrices =
      TabulateHalves<M, std::array<uint64_t, 4>>([](uint32_t column) {
        std::array<uint64_t, 4> maps{};
        for (int in = 0; in < M; ++in) {
          for (int out = 0; out < M; ++out) {
            const uint64_t bit = (column >> out) & 1;
            maps[out / 8 * 2 + in / 8] |= bit << (8 * (7 - out % 8) + in % 8);
          }
          column = (column << 1) ^ (column >> (M - 1)) * FieldPolynomial(M);
        }
        return maps;
      });
};

#else

// The Hankel matrix of a constant (factor.h) is public bits, so three bits of a row at a time may
// index a table of the sums of three secret planes.
template <int M, typename V>
class ConstantMultiplier {
 public:
  using Operand = Element<M, V>;
  using Matrix = uint32_t;  // Bit k is h_k.

  ConstantMultiplier() {
    for (int first = 0; first < M; first += kGroup) tables_[Start(first)] = V{};
  }

  static void Import(const Element<M, V>& from, Operand& to) { Copy(from, to); }

  PQBATCH_INLINE static Matrix MatrixOf(Gf c) {
    return kMatrices[c % 128] ^ kMatrices[128 + c / 128];
  }

  PQBATCH_INLINE Operand Times(Matrix matrix, const Operand& v) {
    Tabulate(v);
    V h[M];
    PQBATCH_UNROLL
    for (int k = 0; k < 2 * M - 1; ++k) {
      PQBATCH_UNROLL
      for (int first = 0; first < M; first += kGroup) {
        const int row = k - first;
        if (row < 0 || row >= M) continue;
        const V sum = (&PickByBits(tables_, matrix, k, Width(first)))[Start(first)];
        h[row] = first == 0 ? sum : h[row] ^ sum;
      }
    }
    return ToCoefficients(h);
  }

  PQBATCH_INLINE static void FindZeros(const Operand& x, V& out) { out = ~NonzeroLanes(x); }

 private:
  static constexpr int kGroup = 3;
  static constexpr int Width(int first) { return M - first < kGroup ? M - first : kGroup; }
  static constexpr int Start(int first) { return first / kGroup << kGroup; }  // Of its table.

  PQBATCH_INLINE void Tabulate(const Operand& v) {
    PQBATCH_UNROLL
    for (int first = 0; first < M; first += kGroup) {
      V sums[1 << kGroup];
      const int count = 1 << Width(first);
      PQBATCH_UNROLL
      for (int i = 1; i < count; ++i) {
        const int rest = i & (i - 1);
        sums[i] = rest == 0 ? v[first + __builtin_ctz(i)] : sums[rest] ^ sums[i - rest];
        tables_[Start(first) + i] = sums[i];
      }
    }
  }

  static constexpr auto kMatrices = TabulateHalves<M, Matrix>([](uint32_t c) {
    uint32_t coefficients[M] = {};
    uint32_t h[2 * M - 1] = {};
    for (int b = 0; b < M; ++b) coefficients[b] = (c >> b) & 1;
    Extend<M>(coefficients, h);
    Matrix matrix = 0;
    for (int k = 0; k < 2 * M - 1; ++k) matrix |= h[k] << k;
    return matrix;
  });

  V tables_[DivideRoundingUp(M, kGroup) << kGroup];
};

#endif

}  // namespace pqbatch::goppa::PQBATCH_TARGET
