// HQC's keys. The private key is a seed, which gives sparse x and y and a dense h. The public key
// is h's seed and s = x + h y. These functions leave secrets on the stack, for the caller to wipe.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "core/base/secret.h"
#include "core/math/gf2x/fixed_product.h"
#include "core/math/hqc/params.h"

namespace pqbatch::hqc {

// Each polynomial of a key is kept as a fixed factor, for the key's instruction set.
struct PublicKey {
  Params params;
  Isa isa;
  SecretVector<uint64_t> h, s;  // Not secret, but aligned.
  Digest256 hash;

  size_t memory_bytes() const { return 8 * (h.size() + s.size()); }
};

struct PrivateKey {
  PublicKey public_key;
  LockedVector<uint64_t> y;
  LockedBytes sigma;  // The key of implicit rejection.

  size_t memory_bytes() const { return public_key.memory_bytes() + 8 * y.size() + sigma.size(); }
};

Bytes DerivePublicKey(const Params& params, Isa isa, ByteView seed);
PrivateKey PreparePrivateKey(const Params& params, Isa isa, ByteView seed);
PublicKey PreparePublicKey(const Params& params, Isa isa, ByteView bytes);

struct SparseKey {
  gf2x::Exponents y, x;
};

// From the 32 bytes that the specification calls seed_dk.
SparseKey SampleSparseKey(const Params& params, ByteView seed);

}  // namespace pqbatch::hqc
