#include "core/base/constant_time.h"

namespace pqbatch {

[[gnu::weak]] void Classify(const void* /*data*/, size_t /*size*/) {}
[[gnu::weak]] void Declassify(const void* /*data*/, size_t /*size*/) {}

uint64_t MaskIfBytesEqual(ByteView a, ByteView b) {
  uint64_t difference = 0;
  size_t i = 0;
  for (; i + 8 <= a.size(); i += 8) difference |= Load<uint64_t>(&a[i]) ^ Load<uint64_t>(&b[i]);
  for (; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return MaskIfZero(difference);
}

void CopyIf(uint64_t mask, ByteView from, MutableByteView to) {
  using Chunk = uint64_t __attribute__((vector_size(16)));
  mask = ValueBarrier(mask);
  size_t i = 0;
  for (; i + sizeof(Chunk) <= to.size(); i += sizeof(Chunk)) {
    const auto old = Load<Chunk>(&to[i]);
    Store<Chunk>(&to[i], (Load<Chunk>(&from[i]) & mask) | (old & ~mask));
  }
  for (; i < to.size(); ++i) to[i] = Select(mask, from[i], to[i]);
}

}  // namespace pqbatch
