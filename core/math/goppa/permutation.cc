#include "core/math/goppa/permutation.h"

#include <numeric>

#include "core/base/constant_time.h"
#include "core/math/goppa/field.h"
#include "core/simd/sort.h"

namespace pqbatch::goppa {
namespace {

void SwapIf(uint64_t mask, Gf& a, Gf& b) {
  const Gf change = (a ^ b) & mask;
  a ^= change;
  b ^= change;
}

Permutation Identity(size_t size) {
  Permutation identity(size);
  std::iota(identity.begin(), identity.end(), 0);
  return identity;
}

// Bernstein's method ("Verified fast formulas for control bits for permutation networks"), on all
// the subproblems of one depth at once. The layers outside those of gap 2^d leave a permutation
// that keeps the low d bits of each entry, so its subproblems lie interleaved.
class BenesRouter {
 public:
  BenesRouter(const Params& params, Isa isa)
      : params_(params), isa_(isa), bits_(params.control_bytes()), packed_(params.field_size()) {}

  SecretBytes Route(Permutation pi) && {
    const size_t middle = params_.field_bits - 1;
    for (size_t depth = 0; depth < middle; ++depth) pi = RouteOuterLayers(depth, pi);
    for (size_t pair = 0; pair < pi.size() / 2; ++pair) SetBit(middle, pair, pi[pair] >> middle);
    return std::move(bits_);
  }

 private:
  void SetBit(size_t layer, size_t pair, unsigned bit) {
    bits_[(layer * params_.field_size() / 2 + pair) / 8] |= (bit & 1) << pair % 8;
  }

  // Puts value(x) at place key(x) for each x, where key keeps the bits under `gap`.
  template <typename Key, typename Value>
  Permutation Scatter(size_t gap, Key key, Value value) {
    for (size_t x = 0; x < packed_.size(); ++x) packed_[x] = key(x) << 16 | value(x);
    simd::Sort(isa_, packed_, gap);
    return {packed_.begin(), packed_.end()};  // Keeps the low 16 bits.
  }

  // The least member of each cycle of p: x -> pi(pi^-1(x ^ gap) ^ gap), by repeated squaring. Each
  // power of p has the inverse x -> p(x ^ gap) ^ gap.
  Permutation CycleMinima(size_t gap, const Permutation& pi) {
    Permutation p =
        Scatter(gap, [&](size_t x) { return pi[x] ^ gap; }, [&](size_t x) { return pi[x ^ gap]; });
    const auto inverse = [&](size_t x) { return p[x ^ gap] ^ gap; };
    Permutation least = Identity(pi.size());
    const size_t longest_cycle = pi.size() / gap / 2;
    for (size_t seen = 1; seen < longest_cycle; seen *= 2) {
      if (seen > 1) p = Scatter(gap, inverse, [&](size_t x) { return p[x]; });
      const Permutation ahead = Scatter(gap, inverse, [&](size_t x) { return least[x]; });
      for (size_t x = 0; x < least.size(); ++x) {
        least[x] = Select(MaskIfLess(ahead[x], least[x]), ahead[x], least[x]);
      }
    }
    return least;
  }

  // Sets the two layers of gap 2^depth, and returns what is left for the layers between them.
  Permutation RouteOuterLayers(size_t depth, const Permutation& pi) {
    const size_t gap = size_t{1} << depth;
    const Permutation least = CycleMinima(gap, pi);
    const Permutation inverse =
        Scatter(gap, [&](size_t x) { return pi[x]; }, [](size_t x) { return x; });
    Permutation rest = Scatter(
        gap, [&](size_t x) { return inverse[x]; },
        [&](size_t x) { return x ^ (least[x & ~gap] & gap); });
    for (size_t pair = 0; pair < pi.size() / 2; ++pair) {
      const size_t x = LowerEntry(pair, gap);
      SetBit(depth, pair, least[x] >> depth);
      SetBit(params_.benes_layers() - 1 - depth, pair, rest[x] >> depth);
      SwapIf(MaskFromBit(rest[x] >> depth), rest[x], rest[x + gap]);
    }
    return rest;
  }

  Params params_;
  Isa isa_;
  SecretBytes bits_;
  SecretVector<int32_t> packed_;
};

}  // namespace

std::optional<Permutation> SortingPermutation(ByteView words, Isa isa) {
  SecretVector<int64_t> packed(words.size() / 4);
  for (size_t i = 0; i < packed.size(); ++i) {
    packed[i] = uint64_t{Load<uint32_t>(&words[4 * i])} << 16 | i;
  }
  simd::Sort(isa, packed);
  uint64_t repeated = 0;
  for (size_t i = 1; i < packed.size(); ++i) {
    repeated |= MaskIfEqual(packed[i - 1] >> 16, packed[i] >> 16);
  }
  // Public: such words are discarded.
  if (Declassified(repeated)) return std::nullopt;
  return Permutation(packed.begin(), packed.end());  // Keeps the low 16 bits.
}

uint64_t MaskIfPermutation(std::span<const Gf> entries, Isa isa) {
  SecretVector<int32_t> sorted(entries.begin(), entries.end());
  simd::Sort(isa, sorted);
  uint64_t difference = 0;
  for (size_t i = 0; i < sorted.size(); ++i) difference |= sorted[i] ^ i;
  return MaskIfZero(difference);
}

SecretBytes ControlBits(const Params& params, std::span<const Gf> permutation, Isa isa) {
  return BenesRouter(params, isa).Route({permutation.begin(), permutation.end()});
}

Permutation PermutationFromControlBits(const Params& params, ByteView control_bits) {
  Permutation entries = Identity(params.field_size());
  size_t bit = 0;
  for (size_t layer = 0; layer < params.benes_layers(); ++layer) {
    const size_t gap = params.benes_gap(layer);
    for (size_t pair = 0; pair < entries.size() / 2; ++pair, ++bit) {
      const size_t x = LowerEntry(pair, gap);
      SwapIf(MaskFromBit(control_bits[bit / 8] >> bit % 8), entries[x], entries[x + gap]);
    }
  }
  return entries;
}

SecretVector<Gf> ReverseBits(const Params& params, std::span<const Gf> values) {
  const Field field(params.field_bits);
  SecretVector<Gf> reversed(values.size());
  for (size_t i = 0; i < values.size(); ++i) reversed[i] = field.ElementAt(values[i]);
  return reversed;
}

}  // namespace pqbatch::goppa
