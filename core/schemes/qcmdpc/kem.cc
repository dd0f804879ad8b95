#include "core/schemes/qcmdpc/kem.h"

#include <algorithm>
#include <array>

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"
#include "core/math/qcmdpc/sample.h"
#include "core/schemes/qcmdpc/keys.h"
#include "core/simd/keccak.h"

namespace pqbatch::qcmdpc {
namespace {

using Message = std::array<uint8_t, kMessageBytes>;

void Hash(simd::Sponge sponge, ByteView in, MutableByteView out, Isa isa) {
  simd::HashRows(isa, sponge, {in.data(), 0, in.size()}, {out.data(), 0, out.size()}, 1);
}

// Spec: text xor L(e0, e1). It turns m into c1, and c1 into m.
Message Mask(const Ring& ring, const Error& error, ByteView text, Isa isa) {
  const size_t half_bytes = ring.polynomial_bytes();
  const Scratch<uint8_t> input(2 * half_bytes);
  ring.Write(error[0], {input.data(), half_bytes});
  ring.Write(error[1], {input.data() + half_bytes, half_bytes});
  Message masked;
  Hash(simd::kSha3_384, {input.data(), input.size()}, masked, isa);
  for (size_t i = 0; i < masked.size(); ++i) masked[i] ^= text[i];
  return masked;
}

// Spec: K.
void DeriveSecret(ByteView message, ByteView ciphertext, MutableByteView secret, Isa isa) {
  const Scratch<uint8_t> input(message.size() + ciphertext.size());
  std::ranges::copy(message, input.data());
  std::ranges::copy(ciphertext, input.data() + message.size());
  Hash(simd::kSha3_384, {input.data(), input.size()}, secret, isa);
}

uint64_t MaskIfSameError(const Error& a, const Error& b) {
  uint64_t difference = 0;
  for (size_t i = 0; i < a[0].size(); ++i) difference |= (a[0][i] ^ b[0][i]) | (a[1][i] ^ b[1][i]);
  return MaskIfZero(difference);
}

}  // namespace

Error ErrorFor(const Params& params, const Ring& ring, ByteView message, Isa isa) {
  std::array<uint8_t, 4 * kMaxErrorWeight> buffer;
  const MutableByteView stream(buffer.data(), 4 * params.error_weight);
  Hash(simd::kShake256, message, stream, isa);
  const gf2x::Exponents exponents = Sample(stream, 2 * params.length, isa);
  Error error = {ring.Zero(), ring.Zero()};
  ring.Expand(exponents, 0, error[0]);
  ring.Expand(exponents, params.length, error[1]);
  return error;
}

Polynomial EncodeError(Ring& ring, ByteView public_key, const Error& error) {
  Polynomial c0 = ring.Read(public_key);
  ring.Multiply(c0, error[1], c0);
  gf2x::Add(error[0], c0);
  return c0;
}

Encapsulation Encapsulate(const Params& params, ByteView public_key, ByteView message, Isa isa) {
  Ring ring(params.length, isa);
  const Error error = ErrorFor(params, ring, message, isa);
  Encapsulation out = {Bytes(CiphertextBytes(params)), SecretBytes(kSecretBytes)};
  ring.Write(EncodeError(ring, public_key, error), out.ciphertext);
  std::ranges::copy(Mask(ring, error, message, isa), &out.ciphertext[params.polynomial_bytes()]);
  Declassify(out.ciphertext.data(), out.ciphertext.size());  // It is sent in the clear.
  DeriveSecret(message, out.ciphertext, out.secret, isa);
  return out;
}

void Decapsulate(const Params& params, ByteView private_key, std::span<const ByteView> ciphertexts,
                 MutableByteView secrets, Isa isa) {
  const PrivateKeyParts key(params, private_key);
  Ring ring(params.length, isa);
  Decoder decoder(params, ring, key.half(0), key.half(1), isa);
  for (size_t i = 0; i < ciphertexts.size(); ++i) {
    const ByteView ciphertext = ciphertexts[i];
    const Error& error = decoder.Decode(ring.Read(ciphertext));
    Message message = Mask(ring, error, ciphertext.last(kMessageBytes), isa);
    EndStage("hash");
    CopyIf(~MaskIfSameError(error, ErrorFor(params, ring, message, isa)), key.sigma, message);
    EndStage("sample");
    DeriveSecret(message, ciphertext, secrets.subspan(i * kSecretBytes, kSecretBytes), isa);
    EndStage("hash");
  }
}

}  // namespace pqbatch::qcmdpc
