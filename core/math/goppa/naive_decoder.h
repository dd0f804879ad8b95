// A slow decoder that is easy to believe, to test the engine against. It works one element at a
// time, branches on secrets, and encodes its answer again to confirm it.
#pragma once

#include <optional>
#include <vector>

#include "core/base/bytes.h"
#include "core/math/goppa/decoder.h"
#include "core/math/goppa/permutation.h"
#include "core/math/goppa/polynomial.h"

namespace pqbatch::goppa {

class NaiveDecoder {
 public:
  NaiveDecoder(const Params& params, const Polynomial& g, const Permutation& permutation);

  // The sums of a^j / g(a), for j < t, over the ones of a word. They are zero for a codeword.
  std::vector<Gf> Checks(ByteView word, WordRange range) const;

  // The n-bit error of weight t that has the same checks as the word, if there is one.
  std::optional<Bytes> Decode(ByteView word, WordRange range) const;

 private:
  Gf Multiply(Gf a, Gf b) const;
  Gf Divide(Gf a, Gf b) const;
  Gf ValueAt(const std::vector<Gf>& polynomial, Gf point) const;
  std::vector<Gf> PowerSums(ByteView word, WordRange range, size_t count, bool squared) const;
  std::vector<Gf> Locator(const std::vector<Gf>& syndrome) const;

  Params params_;
  std::vector<Gf> powers_;  // Of a generator, twice round.
  std::vector<size_t> logarithms_;
  std::vector<Gf> support_;
  std::vector<Gf> multipliers_;  // 1 / g(a).
};

}  // namespace pqbatch::goppa
