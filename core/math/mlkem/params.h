// The parameter sets of FIPS 203, and the plain data that the kernels work on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pqbatch::mlkem {

inline constexpr int kQ = 3329;
inline constexpr int kDegree = 256;  // Spec: n.
inline constexpr int kMaxRank = 4;

inline constexpr size_t kSymmetricBytes = 32;  // A seed, hash, message or shared secret.
inline constexpr size_t kKeySeedBytes = 2 * kSymmetricBytes;  // d || z.
inline constexpr size_t kNoiseBytes = 128;  // For one polynomial. Both sets have eta1 = eta2 = 2.

// A polynomial with `bits` bits to each coefficient.
constexpr size_t EncodedBytes(int bits) { return kDegree / 8 * bits; }

struct Params {
  int rank, u_bits, v_bits;  // Spec: k, du, dv.

  constexpr size_t vector_bytes() const { return rank * EncodedBytes(12); }
  constexpr size_t public_key_bytes() const { return vector_bytes() + kSymmetricBytes; }
  constexpr size_t expanded_key_bytes() const {
    return vector_bytes() + public_key_bytes() + 2 * kSymmetricBytes;
  }
  constexpr size_t ciphertext_bytes() const {
    return rank * EncodedBytes(u_bits) + EncodedBytes(v_bits);
  }
  constexpr int encryption_noise_count() const { return 2 * rank + 1; }  // y, e1 and e2.
};

inline constexpr Params kMlKem768{3, 10, 4};
inline constexpr Params kMlKem1024{4, 11, 5};
static_assert(kMlKem768.public_key_bytes() == 1184 && kMlKem1024.public_key_bytes() == 1568);
static_assert(kMlKem768.expanded_key_bytes() == 2400 && kMlKem1024.expanded_key_bytes() == 3168);
static_assert(kMlKem768.ciphertext_bytes() == 1088 && kMlKem1024.ciphertext_bytes() == 1568);

// Outside the kernels, coefficients are in the order of FIPS 203 and not negative.
struct alignas(64) Poly {
  uint16_t coefficients[kDegree];
};

// A polynomial in the NTT domain, laid out for one instruction set to multiply by it many times.
struct Factor {
  Poly for_even;
  Poly for_odd;
};

}  // namespace pqbatch::mlkem
