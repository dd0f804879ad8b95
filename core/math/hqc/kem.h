// HQC 5.1's encapsulation and decapsulation, for any number of items under one key. Thread-safe.
// Costs depend on that number alone, and are least for each at multiples of kGroupSize.
#pragma once

#include <cstddef>
#include <span>

#include "core/base/bytes.h"
#include "core/math/hqc/keys.h"

namespace pqbatch::hqc {

inline constexpr size_t kGroupSize = 64;

// Each row of `coins` is a secret message and then a salt.
void Encapsulate(const PublicKey& key, Rows coins, MutableRows ciphertexts, MutableRows secrets,
                 size_t count);

// Writes kSecretBytes for each ciphertext. They are secret, as is whether each one decoded.
void Decapsulate(const PrivateKey& key, std::span<const ByteView> ciphertexts,
                 MutableByteView secrets);

// The message that Decapsulate encrypts again. For tests: whoever sees it can find the key.
SecretBytes DecryptForTests(const PrivateKey& key, ByteView ciphertext);

}  // namespace pqbatch::hqc
