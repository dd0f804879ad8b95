// Berlekamp-Massey on one sequence S, with one coefficient per lane. It is the algorithm of
// batch_locator.h, with two changes that suit a lone sequence.
//
// No other lane would share the cost of an inversion, so a step sets C to b C + d D.
//
// A sum across lanes is slow, so, as Sarwate and Shanbhag do, it keeps each polynomial P as its
// image (P S mod x^2t) + x^2t P. The discrepancy at step N is then coefficient N of C's image, and
// lower coefficients are of no more use. The lanes hold a window that starts just above N:
//
//     coefficient   0 ...... N   N+1 ........ 2t-1   2t ....... 3t
//     image         |  spent  |  |  rest of P S  |   |  P itself  |
//     lane                       0 ...............   border ......
//
// At each step the window moves up by one. So C's image moves down a lane, and D's, which gains a
// factor of x, stays where it is.
//
// A vector holds one chunk of 128 lanes from each image, so one multiplication gives both terms:
//
//                   one half         the other half
//     images_       |      C      |  |      D      |
//     factors_      |  b  b .. b  |  |  d  d .. d  |
//     products_     |     b C     |  |     d D     |    The halves' sum is the next C.
//
// When C becomes D, the halves trade roles and nothing moves: is_c_ says which half is C's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/constant_time.h"
#include "core/math/goppa/kernels/field.h"
#include "core/math/goppa/kernels/single_lanes.h"

namespace pqbatch::goppa::PQBATCH_TARGET {

template <int M>
class SingleLocator {
 public:
  using E = Element<M, Words4>;

  // Lane j of `sequence`, which may run on into a second element, has S_j for j < 2t.
  SingleLocator(const E* sequence, size_t t) : t_(t) {
    for (size_t first = 0; first < 2 * t; first += 256) {
      const Words4 used = FirstLanes(2 * t - first);
      E* const chunks = &products_[first / kChunkLanes];
      for (int b = 0; b < M; ++b) chunks[0][b] = sequence[first / 256][b] & used;
      ExchangeLanes(7, chunks[0], chunks[1]);
    }
  }

  // Sets lane i of `locator` to coefficient i of a multiple of x^t C(1/x). Returns a mask that says
  // whether L = t.
  uint64_t Find(E& locator) {
    for (size_t step = 0; step < 2 * t_; ++step) {
      // Coefficients from N on. C has degree at most N, and its terms past x^t do not matter.
      const size_t window = step <= t_ ? 2 * t_ : 3 * t_ + 1 - step;
      if (window <= kChunkLanes) {
        Step<1>(step);
      } else if (window <= 2 * kChunkLanes) {
        Step<2>(step);
      } else {
        Step<3>(step);
      }
    }
    for (int b = 0; b < M; ++b) {
      locator[b] = ReverseLanes(simd::Blend(LowerLanes(7), Sum(0, b), Sum(1, b)), t_);
    }
    return MaskIfZero(slack_[0]);
  }

 private:
  static constexpr size_t kChunkLanes = 128;
  static constexpr size_t kMaxChunks = 3;
  static_assert(2 * kMaxErrorWeight <= kMaxChunks * kChunkLanes);

  // A chunk of C's image, from coefficient N on, in both halves.
  PQBATCH_INLINE Words4 Sum(size_t chunk, int b) const {
    return products_[chunk][b] ^ FlipLanes(products_[chunk][b], 7);
  }

  template <int kChunks>
  [[gnu::noinline]] void Step(size_t step) {
    // The lane of x^2t. No term of D S may move up into it.
    const size_t border = 2 * t_ - 1 - step;
    const Words4 is_c = is_c_;
    Words4 border_bit[kChunks];
    Words4 kept[kChunks];
    PQBATCH_UNROLL
    for (int c = 0; c < kChunks; ++c) {
      const auto in_word = Words4((Words4{0, 1, 0, 1} + 2 * c) == border / 64);
      border_bit[c] = in_word & uint64_t{1} << border % 64;
      kept[c] = ~(is_c | border_bit[c]);
    }

    Words4 nonzero{};
    PQBATCH_UNROLL
    for (int b = 0; b < M; ++b) {
      Words4 above{};
      PQBATCH_UNROLL
      for (int c = kChunks - 1; c >= 0; --c) {
        const Words4 sum = Sum(c, b);
        const Words4 moved = (sum >> 1) | (__builtin_shufflevector(sum, above, 1, 4, 3, 6) << 63);
        images_[c][b] = simd::XorAnd(images_[c][b] & kept[c], moved, is_c);
        above = sum;
      }
      const Words4 discrepancy = -(__builtin_shufflevector(above, above, 0, 0, 2, 2) & 1);
      factors_[b] = simd::Blend(is_c, factors_[b], discrepancy);
      nonzero |= discrepancy;
    }
    PQBATCH_UNROLL
    for (int c = 0; c < kChunks; ++c) {
      if (step == 0) images_[c][0] |= border_bit[c] & is_c;  // C starts as 1.
      Multiply(images_[c], factors_, products_[c]);
    }

    const Words4 grows = nonzero & ((slack_ >> 63) - 1);
    slack_ = simd::Blend(grows, ~slack_, slack_ + 1);
    is_c_ = is_c ^ grows;
  }

  size_t t_;
  E images_[kMaxChunks] = {};
  E products_[kMaxChunks + 1] = {};
  E factors_ = E::OneIn(~Words4{});  // b in C's half, and d in D's.
  Words4 is_c_ = LowerLanes(7);      // Ones in C's half.
  Words4 slack_ = {};                // N - 2L, in each word.
};

}  // namespace pqbatch::goppa::PQBATCH_TARGET
