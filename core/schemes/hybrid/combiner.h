// The one way in which every hybrid joins its parts' secrets.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "core/simd/dispatch.h"

namespace pqbatch {

// Of a part's secret, and of the hybrid's.
inline constexpr size_t kHybridSecretBytes = 32;

// The hybrid's name without the `f` of its first part, which a sender cannot see.
std::string CombinerLabel(std::string_view first_name, std::string_view second_name);

// What the combiner takes from one public key.
struct Combiner {
  Isa isa;
  Digest256 public_key_sha3;
  std::string label;
};

// Writes SHA3-256(first || second || SHA3-256(ciphertext) || SHA3-256(public key) || label) for
// each of the equally long, public `ciphertexts`. Each has its own of `combiners`, which differ
// only in their hashes. The other three hold a secret for each, and `secrets` may be one of the
// inputs.
void Combine(std::span<const Combiner* const> combiners, std::span<const ByteView> ciphertexts,
             ByteView first, ByteView second, MutableByteView secrets);

}  // namespace pqbatch
