// The roots of one polynomial per lane, by the additive FFT of fft_plan.h.
//
// It takes one coset of 2^k points at a time, which stays in the cache. With a degree under 3 * 2^k
// the polynomial is low + s_k * middle + s_(k+1) * high, so its remainder on a coset is an affine
// function of the coset's number. The number's low bits pick a term from a table, and its high
// bits go in Gray-code order, one addition a step.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/base/secret.h"
#include "core/goppa/fft_plan.h"
#include "core/goppa/kernels/factor.h"
#include "core/goppa/kernels/field.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

template <int M, typename V>
class BatchRoots {
 public:
  using E = Element<M, V>;

  explicit BatchRoots(size_t degree)
      : plan_(BatchFftPlanFor(M)),
        degree_(degree),
        levels_(std::bit_width(degree / 3 | 2)),
        size_(size_t{1} << levels_),
        terms_((kTableSize + M - levels_ - kTableBits) * size_),
        remainder_(size_),
        coset_(size_) {}

  // Sets roots[p] to ones in the lanes whose polynomial vanishes at point p. Overwrites its
  // degree + 1 coefficients.
  void Find(E* f, V* roots) {
    ChangeBasis(f);
    MakeTerms(f);
    for (size_t i = 0; i < size_; ++i) Copy(i <= degree_ ? f[i] : E::OneIn(V{}), remainder_[i]);
    for (size_t step = 0; step < size_t{1} << (M - levels_ - kTableBits); ++step) {
      if (step > 0) {
        Add(remainder_.data(), TermOfBit(kTableBits + std::countr_zero(step)), remainder_.data());
      }
      for (size_t low = 0; low < kTableSize; ++low) {
        Transform(((step ^ step >> 1) * kTableSize + low) << levels_, &terms_[low * size_], roots);
      }
    }
  }

 private:
  using Sums = PlaneSums<M, V>;
  static constexpr size_t kTableBits = 3;
  static constexpr size_t kTableSize = 1 << kTableBits;

  // What the remainder gains from one bit of the coset's number.
  E* TermOfBit(size_t bit) const {
    return &terms_[(bit < kTableBits ? size_t{1} << bit : kTableSize + bit - kTableBits) * size_];
  }

  [[gnu::noinline]] void Add(const E* a, const E* b, E* sum) const {
    for (size_t i = 0; i < size_; ++i) Copy(a[i] + b[i], sum[i]);
  }

  [[gnu::noinline]] void SetFactor(const E& factor) { sums_.Set(factor); }
  [[gnu::noinline]] void AddMultiple(Gf constant, E& to) {
    Copy(to + sums_.Times(Sums::MatrixOf(constant)), to);
  }

  void ChangeBasis(E* f) {
    ToSubspaceBasis(
        plan_.divisor, degree_ + 1,
        [&](size_t i, Gf constant) {
          SetFactor(f[i]);
          AddMultiple(constant ^ 1, f[i]);
          SetFactor(f[i]);
        },
        [&](size_t i, size_t /*just_scaled*/, Gf constant) { AddMultiple(constant, f[i]); });
  }

  void MakeTerms(const E* f) {
    std::memset(static_cast<void*>(terms_.data()), 0, terms_.size() * sizeof(E));
    for (size_t i = size_; i <= degree_; ++i) {
      const size_t level = levels_ + (i >= 2 * size_);
      SetFactor(f[i]);
      for (size_t bit = level; bit < M; ++bit) {
        AddMultiple(plan_.twiddles[level][size_t{1} << (bit - level)],
                    TermOfBit(bit - levels_)[i & (size_ - 1)]);
      }
    }
    for (size_t low = 3; low < kTableSize; ++low) {
      const size_t rest = low & (low - 1);
      if (rest > 0) Add(&terms_[rest * size_], &terms_[(low - rest) * size_], &terms_[low * size_]);
    }
  }

  // The first level reads the sum of the remainder and `term`.
  [[gnu::noinline]] void FirstButterfly(uint32_t twiddle, const E* term, size_t i, size_t half) {
    const E* const remainder = &remainder_[i];
    E* const out = &coset_[i];
    sums_.Set(remainder[half] + term[half]);
    const E product = sums_.Times(twiddle);
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) {
      const V sum = simd::Xor3(remainder[0][b], term[0][b], product[b]);
      out[0][b] = sum;
      out[half][b] = sum ^ sums_.Plane(b);
    }
  }

  [[gnu::noinline]] void Butterfly(uint32_t twiddle, E& low, E& high) {
    sums_.Set(high);
    const E product = sums_.Times(twiddle);
    PQBATCH_UNROLL
    for (int i = 0; i < M; ++i) {
      const V sum = low[i] ^ product[i];
      low[i] = sum;
      high[i] ^= sum;
    }
  }

  [[gnu::noinline]] void LastButterfly(uint32_t twiddle, const E* pair, V* roots) {
    sums_.Set(pair[1]);
    const E value = sums_.Times(twiddle) + pair[0];
    const V first = NonzeroLanes(value);
    const V second = NonzeroLanes(value + pair[1]);
    roots[0] = ~first;
    roots[1] = ~second;
  }

  uint32_t Twiddle(size_t level, size_t point) const {
    return Sums::MatrixOf(plan_.twiddles[level][point >> level]);
  }

  // Evaluates the remainder plus `term` on the coset that starts at `point`.
  void Transform(size_t point, const E* term, V* roots) {
    const uint32_t first_twiddle = Twiddle(levels_ - 1, point);
    for (size_t i = 0; i < size_ / 2; ++i) FirstButterfly(first_twiddle, term + i, i, size_ / 2);
    E* const f = coset_.data();
    for (size_t level = levels_ - 2; level > 0; --level) {
      const size_t half = size_t{1} << level;
      for (size_t start = 0; start < size_; start += 2 * half) {
        const uint32_t twiddle = Twiddle(level, point + start);
        for (size_t i = start; i < start + half; ++i) Butterfly(twiddle, f[i], f[i + half]);
      }
    }
    for (size_t i = 0; i < size_; i += 2) {
      LastButterfly(Twiddle(0, point + i), f + i, roots + point + i);
    }
  }

  Sums sums_;
  const BatchFftPlan& plan_;
  size_t degree_;
  size_t levels_;     // k.
  size_t size_;       // Of a coset.
  Scratch<E> terms_;  // One coset's worth for each value of the low bits, then for each high bit.
  Scratch<E> remainder_;
  Scratch<E> coset_;
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
