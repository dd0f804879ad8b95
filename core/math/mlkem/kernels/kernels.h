// The arithmetic of K-PKE (FIPS 203, section 5), once per instruction set. Hashing is the caller's.
// All contents may be secret. Nothing here allocates, and the caller wipes the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/mlkem/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::mlkem {

// The kernels load whole vectors, so this many bytes after a ciphertext or a stream must be
// readable.
inline constexpr size_t kSlack = 64;

inline constexpr size_t kStreamBlockBytes = 168;  // SHAKE128's rate.

// What K-PKE.Encrypt takes.
struct Plaintext {
  const uint8_t* message;
  const uint8_t* noise;  // noise_bytes() from the PRF for each of y, e1 and e2, in that order.
};

struct Kernels {
  // `ntt` has coefficients under 2^12.
  void (*make_factor)(const Poly& ntt, Factor& factor);

  // SampleNTT, from a public stream of the XOF in whole blocks. Returns
  // false if that ends too soon.
  bool (*sample_uniform)(const uint8_t* stream, size_t size, Poly& ntt);

  // K-PKE.KeyGen, given A and noise_bytes() from the PRF for each of s and e. Encodes t, and s
  // unless that is null.
  void (*generate)(const Params& params, const Poly* matrix, const uint8_t* noise, uint8_t* s,
                   uint8_t* t);

  // `public_key` is the rows of A's transpose and then t.
  void (*encrypt)(const Params& params, const Factor* public_key, Plaintext plaintext,
                  uint8_t* ciphertext);

  // All ones if encrypting gives `ciphertext`, and otherwise zero.
  uint64_t (*mask_if_encrypts_to)(const Params& params, const Factor* public_key,
                                  Plaintext plaintext, const uint8_t* ciphertext);

  void (*decrypt)(const Params& params, const Factor* private_key, const uint8_t* ciphertext,
                  uint8_t* message);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::mlkem
