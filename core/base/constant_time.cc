#include "core/base/constant_time.h"

namespace pqbatch {
namespace {

// Sets `to` to function(from, to), 16 bytes at a time as far as they go.
template <typename Function>
void Combine(ByteView from, MutableByteView to, Function function) {
  using Chunk = uint64_t __attribute__((vector_size(16)));
  size_t i = 0;
  for (; i + sizeof(Chunk) <= to.size(); i += sizeof(Chunk)) {
    Store<Chunk>(&to[i], function(Load<Chunk>(&from[i]), Load<Chunk>(&to[i])));
  }
  for (; i < to.size(); ++i) to[i] = function(uint64_t{from[i]}, uint64_t{to[i]});
}

}  // namespace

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
  mask = ValueBarrier(mask);
  Combine(from, to, [mask](auto source, auto old) { return (source & mask) | (old & ~mask); });
}

void XorIf(uint64_t mask, ByteView from, MutableByteView to) {
  mask = ValueBarrier(mask);
  Combine(from, to, [mask](auto source, auto old) { return (source & mask) ^ old; });
}

}  // namespace pqbatch
