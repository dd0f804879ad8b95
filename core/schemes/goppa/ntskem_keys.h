// NTS-KEM's key pairs, as its reference code of November 2019 stores them.
//
// The n positions are in three parts: a, then the 256 of b, then the mt of c. The public key is the
// matrix Q for which each row of (I | Q) is a codeword. The private key is the support elements and
// the multipliers 1 / G(a)^2 of parts b and c, the permutation, the rejection key z, and Q.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>

#include "core/math/goppa/decoder.h"
#include "core/math/goppa/params.h"
#include "core/schemes/scheme.h"

namespace pqbatch {

struct NtsKemLayout {
  static constexpr size_t kHashBytes = 32;  // Also the size of part b, of z and of a secret.

  goppa::Params params;

  constexpr size_t dimension() const { return params.length - params.check_bits(); }
  constexpr size_t ciphertext_bits() const { return 8 * kHashBytes + params.check_bits(); }
  constexpr size_t part_a_bits() const { return params.length - ciphertext_bits(); }
  constexpr size_t list_bytes() const { return ciphertext_bits() * params.field_bits / 8; }
  constexpr size_t z_offset() const {
    return 2 * list_bytes() + params.length * params.field_bits / 8;
  }
  constexpr size_t private_key_bytes() const {
    return z_offset() + kHashBytes + params.matrix_bytes();
  }
};

// The scheme defines no seed, so how this one is used may change.
KeyPair MakeNtsKemKey(const NtsKemLayout& layout, ByteView seed, Isa isa);

// Rebuilds every field of the private key from G and the permutation, and compares.
bool IsIntactNtsKemKey(const NtsKemLayout& layout, ByteView private_key, Isa isa);

goppa::Decoder MakeNtsKemDecoder(const NtsKemLayout& layout, ByteView private_key, Isa isa);

}  // namespace pqbatch
