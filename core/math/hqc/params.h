// The parameter sets of HQC 5.1.
#pragma once

#include <cstddef>

namespace pqbatch::hqc {

inline constexpr size_t kSeedBytes = 32;
inline constexpr size_t kSecretBytes = 32;
inline constexpr size_t kSaltBytes = 16;
inline constexpr size_t kBlockBytes = 16;  // One Reed-Muller codeword.

struct Params {
  size_t length;         // Spec: n. The ring is GF(2)[x] / (x^n - 1).
  size_t symbols;        // Spec: n1, the length of the Reed-Solomon code.
  size_t message_bytes;  // Spec: k, its dimension.
  size_t copies;         // Of each symbol's Reed-Muller codeword. 3 or 5.
  size_t key_weight;     // Spec: w.
  size_t noise_weight;   // Spec: w_r and w_e.

  constexpr size_t parity_symbols() const { return symbols - message_bytes; }  // 2t.
  constexpr size_t polynomial_bytes() const { return (length + 7) / 8; }
  constexpr size_t codeword_bytes() const { return symbols * copies * kBlockBytes; }
  constexpr size_t public_key_bytes() const { return kSeedBytes + polynomial_bytes(); }
  constexpr size_t ciphertext_bytes() const {
    return polynomial_bytes() + codeword_bytes() + kSaltBytes;
  }
};

inline constexpr Params kHqc1{17669, 46, 16, 3, 67, 76};
inline constexpr Params kHqc3{35851, 56, 24, 5, 101, 114};
inline constexpr Params kHqc5{57637, 90, 32, 5, 132, 150};

static_assert(kHqc1.public_key_bytes() == 2241 && kHqc1.ciphertext_bytes() == 4433);
static_assert(kHqc3.public_key_bytes() == 4514 && kHqc3.ciphertext_bytes() == 8978);
static_assert(kHqc5.public_key_bytes() == 7237 && kHqc5.ciphertext_bytes() == 14421);

}  // namespace pqbatch::hqc
