// BIKE's keys: their format, their generation and their checks.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/math/gf2x/ring.h"
#include "core/math/qcmdpc/params.h"
#include "core/schemes/scheme.h"

namespace pqbatch::qcmdpc {

inline constexpr size_t kSigmaBytes = 32;
inline constexpr size_t kKeySeedBytes = 32 + kSigmaBytes;

constexpr size_t PrivateKeyBytes(const Params& params) {
  return 2 * 4 * params.key_weight + 3 * params.polynomial_bytes() + kSigmaBytes;
}
static_assert(PrivateKeyBytes(kBikeL1) == 5223 && PrivateKeyBytes(kBikeL3) == 10105 &&
              PrivateKeyBytes(kBikeL5) == 16494);

// The parts of a private key, in the order in which it holds them.
template <typename Byte>
struct PrivateKeyParts {
  PrivateKeyParts(const Params& params, std::span<Byte> rest) {
    const auto take = [&rest](size_t size) {
      return std::exchange(rest, rest.subspan(size)).first(size);
    };
    for (auto& list : exponents) list = take(4 * params.key_weight);
    for (auto& polynomial : coefficients) polynomial = take(params.polynomial_bytes());
    public_key = take(params.polynomial_bytes());
    sigma = take(kSigmaBytes);
  }

  // Spec: h0 or h1.
  gf2x::SparseView half(int index) const { return {exponents[index], coefficients[index]}; }

  std::array<std::span<Byte>, 2> exponents;
  std::array<std::span<Byte>, 2> coefficients;
  std::span<Byte> public_key;  // Spec: h = h1 / h0.
  std::span<Byte> sigma;       // Takes the place of the message when a ciphertext is rejected.
};

// One key for each kKeySeedBytes of `seeds`.
std::vector<KeyPair> GenerateKeys(const Params& params, ByteView seeds, Isa isa);

// The public key that a private key holds, if all its parts fit each other.
absl::StatusOr<Bytes> CheckedPublicKey(const Params& params, ByteView private_key, Isa isa);

// The private key that has these parts, whose sizes must be right. Its exponents are in rising
// order. Fails unless h0 and h1 have the right weight.
absl::StatusOr<SecretBytes> CompleteKey(const Params& params, ByteView h0, ByteView h1,
                                        ByteView sigma, Isa isa);

}  // namespace pqbatch::qcmdpc
