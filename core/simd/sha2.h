// SHA-2 (FIPS 180-4), HMAC (RFC 2104) and HKDF (RFC 5869) of many equally long messages at once.
//
// The contents of all rows may be secret; their sizes are public. Up to 16 rows cost as much as two
// do, and a lone row costs less.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/simd/dispatch.h"
#include "core/simd/kernels/kernels.h"

namespace pqbatch::simd {

// The same bytes as every row.
inline Rows Repeated(ByteView bytes) { return {bytes.data(), 0, bytes.size()}; }

// Sets out[i] to the first out.size bytes of the hash of in[i], for i < count. Requires that
// out.size is at most DigestBytes(hash). out[i] may overlap in[i]. No heap.
inline void HashRows(Isa isa, Sha2 hash, Rows in, MutableRows out, size_t count) {
  Sha2KernelsFor(isa).hash_rows(hash, in, out, count);
}

// An HMAC key for each of `count` rows. Their pad blocks are hashed once, for all that follows.
class HmacKeys {
 public:
  // Requires keys of at most 64 bytes. A Repeated key costs as much as one.
  HmacKeys(Isa isa, Sha2 hash, Rows keys, size_t count);

  // Sets out[i] to the first out.size bytes of the HMAC of row i of the parts, end to end. This is
  // HKDF-Extract, with the keys as salts. Requires that out.size is at most DigestBytes(hash).
  void Mac(std::initializer_list<Rows> parts, MutableRows out) const;

  // HKDF-Expand, whose info is prefix[i] and then rest[i]. Requires that out.size is at most 255
  // digests, and that `out` overlaps neither.
  void Expand(Rows prefix, Rows rest, MutableRows out) const;

 private:
  const Sha2Kernels& kernels_;
  Sha2 hash_;
  size_t count_;
  size_t stride_;
  Scratch<uint8_t> pads_;
};

}  // namespace pqbatch::simd
