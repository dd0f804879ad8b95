// The outer code, with one word in each byte of a vector. Its words are the multiples of
// g(x) = (x + a)(x + a^2) ... (x + a^2t), and symbol i is the coefficient of x^i.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/hqc/kernels/field.h"
#include "core/math/hqc/params.h"

namespace pqbatch::hqc::PQBATCH_TARGET {

inline constexpr size_t kMaxParity = kHqc5.parity_symbols();
inline constexpr size_t kMaxErrors = kMaxParity / 2;
inline constexpr size_t kMaxMessage = kHqc5.message_bytes;

// Calls run(symbols) on each vector of words, and writes back the symbols from `first` to `limit`.
template <typename Run>
PQBATCH_INLINE void InLanes(size_t length, uint8_t* words, size_t count, size_t first, size_t limit,
                            Run run) {
  for (size_t done = 0; done < count; done += sizeof(Octets), words += sizeof(Octets) * length) {
    const size_t lanes = count - done < sizeof(Octets) ? count - done : sizeof(Octets);
    Octets symbols[kMaxParity + kMaxMessage] = {};
    auto* const bytes = reinterpret_cast<uint8_t*>(symbols);
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (size_t i = 0; i < length; ++i)
        bytes[i * sizeof(Octets) + lane] = words[lane * length + i];
    }
    run(symbols);
    for (size_t lane = 0; lane < lanes; ++lane) {
      for (size_t i = first; i < limit; ++i)
        words[lane * length + i] = bytes[i * sizeof(Octets) + lane];
    }
  }
}

// sums[i] += x * a^(first + i * step), for i < count. The exponents are public, and under 255.
inline void AddPowers(Octets x, size_t first, size_t step, size_t count, Octets* sums) {
  const Multiples multiples(x);
  for (size_t i = 0; i < count; ++i) {
    sums[i] ^= multiples[kPowers.of[first]];
    first += first + step < 255 ? step : step - 255;
  }
}

// g's coefficients, for each number of parity symbols.
struct Generators {
  uint8_t of[kMaxParity + 1][kMaxParity + 1];
};
inline constexpr Generators kGenerators = [] {
  Generators g{{{1}}};
  for (size_t degree = 1; degree <= kMaxParity; ++degree) {
    for (size_t i = 0; i < degree; ++i) {
      const uint8_t old = g.of[degree - 1][i];
      g.of[degree][i + 1] = old;
      if (old != 0) g.of[degree][i] ^= kPowers.of[(kPowers.log[old] + degree) % 255];
    }
  }
  return g;
}();

inline void WriteParity(const Params& params, uint8_t* words, size_t count) {
  const size_t parity = params.symbols - params.message_bytes;
  InLanes(params.symbols, words, count, 0, parity, [&](Octets* symbols) {
    // Long division by g leaves the remainder.
    for (size_t i = 0; i < parity; ++i) symbols[i] = Octets{};
    for (size_t shift = params.message_bytes; shift-- > 0;) {
      const Multiples leading(symbols[shift + parity]);
      for (size_t i = 0; i < parity; ++i) symbols[shift + i] ^= leading[kGenerators.of[parity][i]];
    }
  });
}

// The coefficient of x^degree in locator * syndromes, from the locator's first `terms` terms.
inline Octets Convolve(const Octets* locator, size_t terms, const Factor* syndromes,
                       size_t degree) {
  Octets sum{};
  for (size_t i = 0; i < terms; ++i) sum ^= syndromes[degree - i](locator[i]);
  return sum;
}

// Berlekamp-Massey without inversions. `locator` starts as t + 1 zeros, and ends as a multiple of
// the polynomial whose roots are the a^-i of the wrong positions i.
inline void FindLocator(const Factor* syndromes, size_t t, Octets* locator) {
  // The locator from before the length last grew moves up by a term at each step.
  Octets older_terms[kMaxParity + kMaxErrors + 1] = {};
  Octets* older = older_terms + 2 * t;
  Octets older_discrepancy = Octets{} + 1;
  Octets excess{};  // The step's number, less twice the length.
  locator[0] = older[0] = older_discrepancy;
  for (size_t step = 0; step < 2 * t; ++step) {
    const Octets discrepancy = Convolve(locator, (step < t ? step : t) + 1, syndromes, step);
    const Octets grows = ~(Zeros(discrepancy) | TopBits(excess));
    const Factor times_new(discrepancy);
    const Factor times_older(older_discrepancy);
    --older;
    for (size_t i = 0; i <= t && i <= step + 1; ++i) {
      const Octets term = locator[i];
      locator[i] = times_older(term) ^ times_new(older[i]);
      older[i] = simd::Blend(grows, term, older[i]);
    }
    older_discrepancy = simd::Blend(grows, discrepancy, older_discrepancy);
    excess = simd::Blend(grows, ~excess, excess + 1);
  }
}

inline void Correct(const Params& params, uint8_t* words, size_t count) {
  const size_t k = params.message_bytes;
  const size_t parity = params.symbols - k;
  const size_t t = parity / 2;
  InLanes(params.symbols, words, count, parity, params.symbols, [&](Octets* symbols) {
    Octets sums[kMaxParity] = {};
    for (size_t i = 0; i < params.symbols; ++i) AddPowers(symbols[i], i, i, parity, sums);
    Factor syndromes[kMaxParity];
    for (size_t j = 0; j < parity; ++j) syndromes[j] = Factor(sums[j]);
    Octets locator[kMaxErrors + 1] = {};
    FindLocator(syndromes, t, locator);

    // Forney's formula. At x = a^-i, the locator's even and odd terms agree if symbol i is wrong.
    // It is then wrong by x Z(x) over the odd terms, where Z = locator * syndromes mod x^t.
    Octets halves[2][kMaxMessage] = {};
    Octets numerators[kMaxMessage] = {};
    for (size_t j = 0; j <= t; ++j) {
      const size_t step = (255 - j) % 255;
      const size_t first = step * parity % 255;
      AddPowers(locator[j], first, step, k, halves[j % 2]);
      if (j > 0) AddPowers(Convolve(locator, j, syndromes, j - 1), first, step, k, numerators);
    }
    for (size_t i = 0; i < k; ++i) {
      const Octets error = Factor(numerators[i])(Inverse(halves[1][i]));
      symbols[parity + i] ^= error & Zeros(halves[0][i] ^ halves[1][i]);
    }
  });
}

}  // namespace pqbatch::hqc::PQBATCH_TARGET
