#include "core/simd/sha2.h"

#include <algorithm>

namespace pqbatch::simd {

HmacKeys::HmacKeys(Isa isa, Sha2 hash, Rows keys, size_t count)
    : kernels_(Sha2KernelsFor(isa)),
      hash_(hash),
      count_(count),
      stride_(keys.stride == 0 ? 0 : kHmacPadBytes),
      pads_(kHmacPadBytes * (keys.stride == 0 ? 1 : count)) {
  kernels_.pad_keys(hash, keys, {pads_.data(), stride_, kHmacPadBytes},
                    pads_.size() / kHmacPadBytes);
}

void HmacKeys::Mac(std::initializer_list<Rows> parts, MutableRows out) const {
  kernels_.hmac_rows(hash_, {pads_.data(), stride_, kHmacPadBytes}, parts.begin(), parts.size(),
                     out, count_);
}

void HmacKeys::Expand(Rows prefix, Rows rest, MutableRows out) const {
  Rows previous = {};
  uint8_t counter = 1;
  for (size_t offset = 0; offset < out.size; offset += previous.size, ++counter) {
    const size_t size = std::min(DigestBytes(hash_), out.size - offset);
    Mac({previous, prefix, rest, Repeated({&counter, 1})}, {out.data + offset, out.stride, size});
    previous = {out.data + offset, out.stride, size};
  }
}

}  // namespace pqbatch::simd
