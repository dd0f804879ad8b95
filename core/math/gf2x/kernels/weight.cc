#include "core/math/gf2x/kernels/target.h"
#include "core/math/gf2x/kernels/vectors.h"

namespace pqbatch::gf2x::PQBATCH_TARGET {

// Not std::popcount, which without the instruction may look its argument up in a table.
uint64_t Weight(size_t length, const uint64_t* a) {
  Words sums{};  // In 16-bit fields, none of which can pass r.
  for (size_t i = 0; i < PaddedVectors(length); ++i) {
    Words v = AsVectors(a)[i];
    v -= (v >> 1) & 0x5555555555555555;
    v = (v & 0x3333333333333333) + ((v >> 2) & 0x3333333333333333);
    v = (v + (v >> 4)) & 0x0f0f0f0f0f0f0f0f;
    sums += (v + (v >> 8)) & 0x00ff00ff00ff00ff;
  }
  static_assert(kMaxLength < 1 << 16);
  uint64_t sum = 0;
  for (size_t i = 0; i < kVectorWords; ++i) sum += sums[i];
  sum += sum >> 32;
  return (sum + (sum >> 16)) & 0xffff;
}

}  // namespace pqbatch::gf2x::PQBATCH_TARGET
