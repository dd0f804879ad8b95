#include "core/schemes/qcmdpc/keys.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"
#include "core/math/gf2x/inversion.h"
#include "core/math/qcmdpc/sample.h"
#include "core/simd/keccak.h"

namespace pqbatch::qcmdpc {
namespace {

using gf2x::Division;
using gf2x::Polynomial;
using gf2x::Ring;

using MutableParts = PrivateKeyParts<uint8_t>;

constexpr size_t kStreamSeedBytes = kKeySeedBytes - kSigmaBytes;

Division DivisionFor(const MutableParts& key) {
  return {.dividend = key.half(1), .divisor = key.half(0), .quotient = key.public_key};
}

Bytes Publish(ByteView public_key) {
  Bytes copy(public_key.begin(), public_key.end());
  Declassify(copy.data(), copy.size());  // It is the public key.
  return copy;
}

// All ones if `bytes` is just what Ring::Write gives for `a`, padding included.
uint64_t MaskIfEncodes(const Ring& ring, ByteView bytes, const Polynomial& a) {
  SecretBytes expected(bytes.size());
  ring.Write(a, expected);
  return MaskIfBytesEqual(bytes, expected);
}

}  // namespace

std::vector<KeyPair> GenerateKeys(const Params& params, ByteView seeds, Isa isa) {
  const size_t count = seeds.size() / kKeySeedBytes;
  const size_t list_bytes = 4 * params.key_weight;
  const Scratch<uint8_t> stream_bytes(count * 2 * list_bytes);
  const MutableRows streams = {stream_bytes.data(), 2 * list_bytes, 2 * list_bytes};
  simd::HashRows(isa, simd::kShake256, {seeds.data(), kKeySeedBytes, kStreamSeedBytes}, streams,
                 count);
  EndStage("hash");

  Ring ring(params.length, isa);
  Polynomial dense = ring.Zero();
  std::vector<KeyPair> keys(count);
  std::vector<Division> divisions;
  divisions.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    keys[i].private_key.resize(PrivateKeyBytes(params));
    const MutableParts key(params, keys[i].private_key);
    for (const int half : {0, 1}) {
      const gf2x::Exponents exponents =
          Sample({streams[i] + half * list_bytes, list_bytes}, params.length, isa);
      gf2x::WriteExponents(exponents, key.exponents[half]);
      ring.Expand(exponents, 0, dense);
      ring.Write(dense, key.coefficients[half]);
    }
    std::ranges::copy(seeds.subspan(i * kKeySeedBytes + kStreamSeedBytes, kSigmaBytes),
                      key.sigma.begin());
    divisions.push_back(DivisionFor(key));
  }
  EndStage("sample");

  gf2x::DivideAll(ring, divisions);
  for (size_t i = 0; i < count; ++i) keys[i].public_key = Publish(divisions[i].quotient);
  EndStage("quotients");
  return keys;
}

absl::StatusOr<Bytes> CheckedPublicKey(const Params& params, ByteView private_key, Isa isa) {
  const PrivateKeyParts key(params, private_key);
  Ring ring(params.length, isa);
  std::array<Polynomial, 2> halves = {ring.Zero(), ring.Zero()};
  uint64_t fits = ~uint64_t{0};
  for (const int half : {0, 1}) {
    // An exponent that is repeated or out of range leaves the weight short.
    ring.Expand(gf2x::ReadExponents(key.exponents[half]), 0, halves[half]);
    fits &= MaskIfEqual(ring.Weight(halves[half]), params.key_weight);
    fits &= MaskIfEncodes(ring, key.coefficients[half], halves[half]);
  }
  Polynomial product = ring.Read(key.public_key);
  fits &= MaskIfEncodes(ring, key.public_key, product);
  ring.Multiply(product, halves[0], product);
  fits &= MaskIfEncodes(ring, key.coefficients[1], product);
  // Public: it is the same for every well-formed key.
  if (!Declassified(fits)) {
    return absl::InvalidArgumentError(
        "the private key's exponents, polynomials and public key do not fit each other: it is "
        "damaged, or is not in liboqs's format; export it again");
  }
  return Publish(key.public_key);
}

absl::StatusOr<SecretBytes> CompleteKey(const Params& params, ByteView h0, ByteView h1,
                                        ByteView sigma, Isa isa) {
  SecretBytes private_key(PrivateKeyBytes(params));
  const MutableParts key(params, private_key);
  Ring ring(params.length, isa);
  uint64_t fits = ~uint64_t{0};
  for (const int half : {0, 1}) {
    const ByteView bytes = half == 0 ? h0 : h1;
    const Polynomial dense = ring.Read(bytes);
    fits &= MaskIfEqual(ring.Weight(dense), params.key_weight) & MaskIfEncodes(ring, bytes, dense);
    gf2x::WriteExponents(ring.LowestExponents(dense, params.key_weight), key.exponents[half]);
    ring.Write(dense, key.coefficients[half]);
  }
  // Public: it is the same for every well-formed key.
  if (!Declassified(fits)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("h0 and h1 must each have %d of their first %d bits set, and no others: "
                        "the private key is damaged; export it again",
                        params.key_weight, params.length));
  }
  std::ranges::copy(sigma, key.sigma.begin());
  const Division division = DivisionFor(key);
  gf2x::DivideAll(ring, {&division, 1});
  return private_key;
}

}  // namespace pqbatch::qcmdpc
