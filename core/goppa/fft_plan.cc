#include "core/goppa/fft_plan.h"

#include <bit>
#include <vector>

#include "core/goppa/field.h"

namespace pqbatch::goppa {
namespace {

// The polynomials s_j for the basis whose j-th member is point 2^((j + rotation) mod m).
class SubspacePolynomials {
 public:
  SubspacePolynomials(size_t field_bits, size_t rotation) : field_(field_bits) {
    terms_[0][0] = 1;
    for (size_t j = 0; j < kFftLevels; ++j) {
      // s^2 + s vanishes where s is 0 or 1.
      for (size_t l = 0; l < j; ++l) {
        terms_[j][l] ^= terms_[j - 1][l];
        terms_[j][l + 1] ^= field_.Multiply(terms_[j - 1][l], terms_[j - 1][l]);
      }
      const Gf scale = field_.Inverse(At(j, 1U << (j + rotation) % field_bits));
      for (size_t l = 0; l <= j; ++l) terms_[j][l] = field_.Multiply(terms_[j][l], scale);
    }
  }

  Gf At(size_t j, uint32_t point) const {
    Gf value = 0;
    Gf power = field_.ElementAt(point);
    for (size_t l = 0; l <= j; ++l, power = field_.Multiply(power, power)) {
      value ^= field_.Multiply(terms_[j][l], power);
    }
    return value;
  }

  void GetDivisors(Gf (&divisor)[kFftLevels][kFftLevels]) const {
    for (size_t j = 0; j < kFftLevels; ++j) {
      for (size_t l = 0; l < j; ++l) divisor[j][l] = terms_[j][l];
      divisor[j][j] = field_.Inverse(terms_[j][j]);
    }
  }

 private:
  Field field_;
  Gf terms_[kFftLevels][kFftLevels] = {};  // terms_[j][l] multiplies x^(2^l) in s_j.
};

template <size_t kFieldBits>
class OwnedBatchPlan : public BatchFftPlan {
 public:
  OwnedBatchPlan() : BatchFftPlan{} {
    const SubspacePolynomials polynomials(kFieldBits, 0);
    polynomials.GetDivisors(divisor);
    Gf* level = storage_;
    for (size_t j = 0; j < kFftLevels; ++j) {
      const size_t count = size_t{1} << (kFieldBits - j);
      for (size_t c = 1; c < count; ++c) {
        const size_t top = std::bit_floor(c);
        level[c] = c == top ? polynomials.At(j, c << j) : level[top] ^ level[c - top];
      }
      twiddles[j] = level;
      level += count;
    }
  }

 private:
  Gf storage_[2 << kFieldBits] = {};
};

void SetLane(SlicedElements& elements, size_t lane, Gf value) {
  for (size_t b = 0; b < kMaxFieldBits; ++b) {
    elements.planes[b][lane / 64] |= uint64_t{(value >> b) & 1U} << lane % 64;
  }
}

void FillMonomials(const Field& field, const SubspacePolynomials& polynomials,
                   SingleFftPlan& plan) {
  Gf divisor[kFftLevels][kFftLevels] = {};
  polynomials.GetDivisors(divisor);
  for (size_t degree = 0; degree <= kMaxErrorWeight; ++degree) {
    std::vector<Gf> f(degree + 1);
    f[degree] = 1;
    const auto times = [&](size_t i, Gf c) { return f[i] == 0 ? 0 : field.Multiply(f[i], c); };
    ToSubspaceBasis(
        divisor, f.size(), [&](size_t i, Gf c) { f[i] = times(i, c); },
        [&](size_t i, size_t k, Gf c) { f[i] ^= times(k, c); });
    for (size_t i = 0; i <= degree; ++i) SetLane(plan.monomials[degree], i, f[i]);
  }
}

const SingleFftPlan* NewSinglePlan(size_t field_bits) {
  const Field field(field_bits);
  const SubspacePolynomials polynomials(field_bits, 8);
  const size_t levels = field_bits - 8;
  auto* const plan = new SingleFftPlan{};
  FillMonomials(field, polynomials, *plan);
  for (uint32_t lane = 0; lane < 256; ++lane) {
    for (size_t k = 0; k <= kMaxErrorWeight >> levels; ++k) {
      Gf member = 1;
      for (size_t j = levels; j < kFftLevels; ++j) {
        if ((k << levels >> j) & 1) member = field.Multiply(member, polynomials.At(j, lane));
      }
      SetLane(plan->folds[k], lane, member);
    }
    for (uint32_t index = 1; index < 1U << levels; ++index) {
      const uint32_t vector = index & (index - 1);
      SetLane(plan->twiddles[index], lane,
              polynomials.At(std::countr_zero(index), 256 * vector + lane));
    }
  }
  return plan;
}

template <size_t kFieldBits>
const BatchFftPlan& BatchPlan() {
  static const OwnedBatchPlan<kFieldBits> kPlan;
  return kPlan;
}

template <size_t kFieldBits>
const SingleFftPlan& SinglePlan() {
  static const SingleFftPlan* const kPlan = NewSinglePlan(kFieldBits);
  return *kPlan;
}

}  // namespace

const BatchFftPlan& BatchFftPlanFor(size_t field_bits) {
  return field_bits == 12 ? BatchPlan<12>() : BatchPlan<13>();
}

const SingleFftPlan& SingleFftPlanFor(size_t field_bits) {
  return field_bits == 12 ? SinglePlan<12>() : SinglePlan<13>();
}

}  // namespace pqbatch::goppa
