#include "core/math/goppa/naive_decoder.h"

#include <algorithm>

#include "core/math/goppa/field.h"

namespace pqbatch::goppa {

NaiveDecoder::NaiveDecoder(const Params& params, const Polynomial& g,
                           const Permutation& permutation)
    : params_(params), logarithms_(params.field_size()) {
  const Field field(params.field_bits);
  constexpr Gf kGenerator = 7;  // Of both fields.
  const size_t order = params.field_size() - 1;
  for (Gf power = 1; powers_.size() < 2 * order; power = field.Multiply(power, kGenerator)) {
    logarithms_[power] = powers_.size() % order;
    powers_.push_back(power);
  }
  const std::vector<Gf> polynomial(g.begin(), g.end());
  for (size_t i = 0; i < params.length; ++i) {
    support_.push_back(field.ElementAt(permutation[i]));
    multipliers_.push_back(Divide(1, ValueAt(polynomial, support_.back())));
  }
}

Gf NaiveDecoder::Multiply(Gf a, Gf b) const {
  return a == 0 || b == 0 ? 0 : powers_[logarithms_[a] + logarithms_[b]];
}

Gf NaiveDecoder::Divide(Gf a, Gf b) const {
  return Multiply(a, powers_[params_.field_size() - 1 - logarithms_[b]]);
}

Gf NaiveDecoder::ValueAt(const std::vector<Gf>& polynomial, Gf point) const {
  Gf value = 0;
  for (size_t i = polynomial.size(); i-- > 0;) value = Multiply(value, point) ^ polynomial[i];
  return value;
}

std::vector<Gf> NaiveDecoder::PowerSums(ByteView word, WordRange range, size_t count,
                                        bool squared) const {
  std::vector<Gf> sums(count);
  for (size_t bit = 0; bit < range.bits; ++bit) {
    if (((word[bit / 8] >> bit % 8) & 1) == 0) continue;
    Gf term = multipliers_[range.first + bit];
    if (squared) term = Multiply(term, term);
    for (Gf& sum : sums) {
      sum ^= term;
      term = Multiply(term, support_[range.first + bit]);
    }
  }
  return sums;
}

std::vector<Gf> NaiveDecoder::Checks(ByteView word, WordRange range) const {
  return PowerSums(word, range, params_.error_weight, /*squared=*/false);
}

// Berlekamp-Massey as in the textbooks. Returns x^L C(1/x).
std::vector<Gf> NaiveDecoder::Locator(const std::vector<Gf>& syndrome) const {
  std::vector<Gf> current = {1};
  std::vector<Gf> earlier = {1};
  Gf earlier_discrepancy = 1;
  size_t shift = 1;
  for (size_t step = 0; step < syndrome.size(); ++step, ++shift) {
    const size_t length = current.size() - 1;
    Gf discrepancy = 0;
    for (size_t i = 0; i <= length; ++i) discrepancy ^= Multiply(current[i], syndrome[step - i]);
    if (discrepancy == 0) continue;
    std::vector<Gf> next = current;
    next.resize(std::max(length, step + 1 - length) + 1);
    const Gf scale = Divide(discrepancy, earlier_discrepancy);
    for (size_t i = 0; i < earlier.size(); ++i) next.at(shift + i) ^= Multiply(scale, earlier[i]);
    if (next.size() > current.size()) {
      earlier = current;
      earlier_discrepancy = discrepancy;
      shift = 0;
    }
    current = next;
  }
  return {current.rbegin(), current.rend()};
}

std::optional<Bytes> NaiveDecoder::Decode(ByteView word, WordRange range) const {
  const auto locator = Locator(PowerSums(word, range, 2 * params_.error_weight, /*squared=*/true));
  Bytes error(params_.error_bytes());
  size_t weight = 0;
  for (size_t i = 0; i < params_.length; ++i) {
    if (ValueAt(locator, support_[i]) != 0) continue;
    error[i / 8] |= 1 << i % 8;
    ++weight;
  }
  if (weight != params_.error_weight) return std::nullopt;
  if (Checks(error, {0, params_.length}) != Checks(word, range)) return std::nullopt;
  return error;
}

}  // namespace pqbatch::goppa
