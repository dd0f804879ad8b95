// The arithmetic of K-PKE (FIPS 203, section 5), once per instruction set. Hashing is the caller's.
// All contents may be secret. Nothing here allocates, and the caller wipes the stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/mlkem/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::mlkem {

// The kernels load whole vectors, so this many bytes after a ciphertext must be readable.
inline constexpr size_t kCiphertextSlack = 64;

// What K-PKE.Encrypt takes.
struct Plaintext {
  const uint8_t* message;
  const uint8_t* noise;  // noise_bytes() from the PRF for each of y, e1 and e2, in that order.
};

struct Kernels {
  // `ntt` has coefficients under 2^12.
  void (*make_factor)(const Poly& ntt, Factor& factor);

  // The NTT of the polynomial that SamplePolyCBD makes with eta1 from noise_bytes(), reduced.
  void (*sample_noise_ntt)(const Params& params, const uint8_t* noise, Poly& ntt);

  // Adds the inner product of two vectors to `sum`. All are in the NTT domain, and reduced.
  void (*add_inner_product)(const Params& params, const Factor* factors, const Poly* ntts,
                            Poly& sum);

  // `public_key` is the rows of A's transpose and then t. Gives u and then v, compressed.
  void (*encrypt)(const Params& params, const Factor* public_key, Plaintext plaintext,
                  Poly* compressed);

  // All ones if encrypting gives `ciphertext`, and otherwise zero.
  uint64_t (*mask_if_encrypts_to)(const Params& params, const Factor* public_key,
                                  Plaintext plaintext, const uint8_t* ciphertext);

  void (*decrypt)(const Params& params, const Factor* private_key, const uint8_t* ciphertext,
                  uint8_t* message);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::mlkem
