// From random bytes to exponents, and from exponents to coefficients.
#include "core/base/constant_time.h"
#include "core/qcmdpc/target.h"

namespace pqbatch::qcmdpc::PQBATCH_TARGET {
namespace {

// Replaces each value below `slot` that equals the one in it by its own index. No higher slot can
// hold that index, so the order of these calls does not matter to a value once it is replaced.
PQBATCH_INLINE void ReplaceRepeatsOf(int32_t slot, uint32_t* values) {
  const auto taken = static_cast<int32_t>(values[slot]);
  for (int32_t first = 0; first < slot; first += kVectorInts) {
    const Ints indices = IntIndices() + first;
    const auto old = Load<Ints>(values + first);
    Store(values + first, old ^ ((old ^ indices) & (old == taken) & (indices < slot)));
  }
}

// Compares every exponent with every 32-bit word of kTile vectors, from vector `first` on.
template <size_t kTile>
PQBATCH_INLINE void ExpandTile(const int32_t* words, const int32_t* bits, size_t count,
                               size_t first, Words* out) {
  Ints indices[kTile];
  Ints sums[kTile];
  PQBATCH_UNROLL
  for (size_t i = 0; i < kTile; ++i) {
    indices[i] = IntIndices() + static_cast<int32_t>((first + i) * kVectorInts);
    sums[i] = Ints{};
  }
  for (size_t k = 0; k < count; ++k) {
    const Ints word = Ints{} + words[k];
    const Ints bit = Ints{} + bits[k];
    PQBATCH_UNROLL
    for (size_t i = 0; i < kTile; ++i) sums[i] |= (indices[i] == word) & bit;
  }
  PQBATCH_UNROLL
  for (size_t i = 0; i < kTile; ++i) out[first + i] = Words(sums[i]);
}

}  // namespace

void Sample(const uint8_t* random, size_t count, size_t limit, Exponents& out) {
  out.count = count;
  for (size_t slot = 0; slot < count; ++slot) {
    const uint64_t word = Load<uint32_t>(random + 4 * (count - 1 - slot));
    out.values[slot] = slot + (word * (limit - slot) >> 32);
  }
  for (auto slot = static_cast<int32_t>(count) - 1; slot > 0; --slot) {
    ReplaceRepeatsOf(slot, out.values);
  }
}

void Expand(size_t length, const Exponents& exponents, size_t first, uint64_t* out) {
  int32_t words[kMaxErrorWeight];
  int32_t bits[kMaxErrorWeight];
  for (size_t k = 0; k < exponents.count; ++k) {
    // The barrier keeps the shift scalar: SSE2 would do it by way of floating point.
    const uint32_t exponent = ValueBarrier<uint32_t>(exponents.values[k] - first);
    words[k] = static_cast<int32_t>(exponent >> 5);
    bits[k] = static_cast<int32_t>(uint32_t{1} << (exponent & 31));
  }
  constexpr size_t kTile = 6;
  const size_t vectors = length / kVectorBits + 1;
  size_t done = 0;
  for (; done + kTile <= vectors; done += kTile) {
    ExpandTile<kTile>(words, bits, exponents.count, done, AsVectors(out));
  }
  for (; done < vectors; ++done) ExpandTile<1>(words, bits, exponents.count, done, AsVectors(out));
  ClearPadding(length, out);
}

}  // namespace pqbatch::qcmdpc::PQBATCH_TARGET
