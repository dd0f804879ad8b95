// The sampler of BIKE and HQC: from random bytes to distinct exponents.
#include <cstddef>
#include <cstdint>

#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {
namespace {

// Each slot of the vector at `first` whose value a higher slot holds takes its own index, which no
// higher slot can hold. The slots above this vector must be settled already.
PQBATCH_INLINE void ReplaceRepeats(size_t first, Exponents& exponents) {
  const Ints indices = IntIndices() + static_cast<int32_t>(first);
  const auto drawn = Load<Ints>(exponents.values + first);
  Ints repeated{};
  for (size_t slot = first + kVectorInts; slot < exponents.count; ++slot) {
    repeated |= drawn == static_cast<int32_t>(exponents.values[slot]);
  }
  const Ints change = drawn ^ indices;
  Ints values = drawn ^ (change & repeated);
  PQBATCH_UNROLL
  for (int32_t lane = kVectorInts - 1; lane > 0; --lane) {
    values ^= (values == values[lane]) & (IntIndices() < lane) & (values ^ indices);
  }
  Store(exponents.values + first, values);
}

}  // namespace

void Sample(const uint8_t* random, size_t count, size_t limit, WordOrder order, Exponents& out) {
  out.count = count;
  for (size_t slot = 0; slot < count; ++slot) {
    const size_t index = order == WordOrder::kRising ? slot : count - 1 - slot;
    const uint64_t word = Load<uint32_t>(random + 4 * index);
    out.values[slot] = slot + (word * (limit - slot) >> 32);
  }
  const size_t end = RoundUp(count, kVectorInts);
  for (size_t slot = count; slot < end; ++slot) out.values[slot] = ~slot;  // They match nothing.
  for (size_t first = end; first > 0; first -= kVectorInts)
    ReplaceRepeats(first - kVectorInts, out);
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
