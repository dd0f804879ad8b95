#include "core/math/mlkem/mlkem.h"

#include <algorithm>
#include <cstring>

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"
#include "core/math/mlkem/encoding.h"
#include "core/math/mlkem/kernels/kernels.h"
#include "core/math/mlkem/sampling.h"
#include "core/simd/keccak.h"

namespace pqbatch::mlkem {
namespace {

// More than the kernels use. The hash functions wipe their own.
constexpr size_t kStackBytes = 16 << 10;

// Ciphertexts hashed together: a multiple of the widest Keccak, and few enough to stay in cache.
constexpr size_t kGroupSize = 16;

constexpr size_t kPairBytes = 2 * kSymmetricBytes;

void HashOne(Isa isa, simd::Sponge sponge, ByteView in, MutableByteView out) {
  simd::HashRows(isa, sponge, {in.data(), 0, in.size()}, {out.data(), 0, out.size()}, 1);
}

// Spec: H.
Digest256 HashPublicKey(Isa isa, ByteView public_key) {
  Digest256 hash;
  HashOne(isa, simd::kSha3_256, public_key, hash);
  return hash;
}

// Algorithm 13. Writes the encoded s, and the public key after it.
[[gnu::noinline]] void GenerateVectors(const Params& params, Isa isa, ByteView d, uint8_t* out) {
  const Kernels& kernels = KernelsFor(isa);
  const int rank = params.rank;
  struct Work {
    Factor s[kMaxRank];
    Poly poly;
    uint8_t noise[kMaxNoiseBytes];
    uint8_t seeds[kPairBytes];  // rho || sigma.
  };
  const Scratch<Work> work;
  std::ranges::copy(d, work->seeds);
  work->seeds[kSymmetricBytes] = rank;
  HashOne(isa, simd::kSha3_512, {work->seeds, kSymmetricBytes + 1}, work->seeds);
  Declassify(work->seeds, kSymmetricBytes);  // rho is part of the public key.
  const std::vector<Poly> matrix = SampleMatrix(isa, rank, work->seeds);
  SampleNoiseBytes(params, isa, {&work->seeds[kSymmetricBytes], 0, kSymmetricBytes}, 1, 2 * rank,
                   work->noise);

  for (int i = 0; i < rank; ++i) {
    kernels.sample_noise_ntt(params, &work->noise[i * params.noise_bytes()], work->poly);
    kernels.make_factor(work->poly, work->s[i]);
    out = Encode(work->poly, 12, out);
  }
  for (int i = 0; i < rank; ++i) {
    kernels.sample_noise_ntt(params, &work->noise[(rank + i) * params.noise_bytes()], work->poly);
    kernels.add_inner_product(params, work->s, &matrix[i * rank], work->poly);
    out = Encode(work->poly, 12, out);
  }
  std::memcpy(out, work->seeds, kSymmetricBytes);
}

[[gnu::noinline]] void DecodeFactors(Isa isa, ByteView encoded, Factor* factors) {
  for (size_t offset = 0; offset < encoded.size(); offset += EncodedBytes(12)) {
    KernelsFor(isa).make_factor(Decode12(&encoded[offset]), *factors++);
  }
}

}  // namespace

SecretBytes ExpandKey(const Params& params, Isa isa, ByteView seed) {
  const StackWiper wiper(kStackBytes);
  SecretBytes key(params.expanded_key_bytes());
  GenerateVectors(params, isa, seed.first(kSymmetricBytes), key.data());
  std::ranges::copy(HashPublicKey(isa, PublicKeyOf(params, key)), key.end() - kPairBytes);
  std::ranges::copy(seed.last(kSymmetricBytes), key.end() - kSymmetricBytes);
  return key;
}

ByteView PublicKeyOf(const Params& params, ByteView expanded_key) {
  const ByteView key = expanded_key.subspan(params.vector_bytes(), params.public_key_bytes());
  Declassify(key.data(), key.size());  // It is the public key.
  return key;
}

bool IsReduced(const Params& params, ByteView public_key) {
  for (size_t i = 0; i < params.vector_bytes(); i += 3) {
    if (First12(&public_key[i]) >= kQ || Second12(&public_key[i]) >= kQ) return false;
  }
  return true;
}

bool HashMatches(const Params& params, Isa isa, ByteView expanded_key) {
  const ByteView stored = expanded_key.last(kPairBytes).first(kSymmetricBytes);
  Declassify(stored.data(), stored.size());  // It is the hash of the public key.
  return std::ranges::equal(stored, HashPublicKey(isa, PublicKeyOf(params, expanded_key)));
}

PublicKey::PublicKey(const Params& params, Isa isa, ByteView public_key)
    : params_(params),
      isa_(isa),
      hash_(HashPublicKey(isa, public_key)),
      factors_((params.rank + 1) * params.rank) {
  const int rank = params.rank;
  const std::vector<Poly> matrix = SampleMatrix(isa, rank, &public_key[params.vector_bytes()]);
  for (int i = 0; i < rank; ++i) {
    for (int j = 0; j < rank; ++j) {
      KernelsFor(isa).make_factor(matrix[j * rank + i], factors_[i * rank + j]);
    }
  }
  DecodeFactors(isa, public_key.first(params.vector_bytes()), &factors_[rank * rank]);
}

void PublicKey::Encapsulate(ByteView message, MutableByteView ciphertext,
                            MutableByteView secret) const {
  const StackWiper wiper(kStackBytes);
  struct Work {
    Poly compressed[kMaxRank + 1];
    uint8_t noise[kMaxNoiseBytes];
    uint8_t pair[kPairBytes];  // m || H(ek), and then K || r.
  };
  const Scratch<Work> work;
  std::ranges::copy(message, work->pair);
  std::ranges::copy(hash_, &work->pair[kSymmetricBytes]);
  HashOne(isa_, simd::kSha3_512, work->pair, work->pair);
  std::memcpy(secret.data(), work->pair, kSymmetricBytes);
  SampleNoiseBytes(params_, isa_, {&work->pair[kSymmetricBytes], 0, kSymmetricBytes}, 1,
                   params_.encryption_noise_count(), work->noise);
  KernelsFor(isa_).encrypt(params_, factors_.data(), {message.data(), work->noise},
                           work->compressed);

  uint8_t* out = ciphertext.data();
  for (int i = 0; i < params_.rank; ++i) out = Encode(work->compressed[i], params_.u_bits, out);
  Encode(work->compressed[params_.rank], params_.v_bits, out);
  Declassify(ciphertext.data(), ciphertext.size());  // It is sent in the clear.
}

// One decapsulation's inputs to hashes, and their outputs.
struct alignas(64) PrivateKey::Item {
  uint8_t message_and_hash[kPairBytes];  // m' || H(ek).
  uint8_t secret_and_coins[kPairBytes];  // K' || r'.
  uint8_t z_and_ciphertext[kSymmetricBytes + kMlKem1024.ciphertext_bytes() + kCiphertextSlack];

  uint8_t* ciphertext() { return &z_and_ciphertext[kSymmetricBytes]; }
};

PrivateKey::PrivateKey(const Params& params, Isa isa, ByteView expanded_key)
    : public_key_(params, isa, PublicKeyOf(params, expanded_key)), secrets_(1) {
  const StackWiper wiper(kStackBytes);
  DecodeFactors(isa, expanded_key.first(params.vector_bytes()), secrets_[0].s);
  std::ranges::copy(expanded_key.last(kSymmetricBytes), secrets_[0].z);
}

void PrivateKey::Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const {
  if (ciphertexts.empty()) return;
  const StackWiper wiper(kStackBytes);
  const Params& params = public_key_.params_;
  const Scratch<Item> items(std::min(ciphertexts.size(), kGroupSize));
  const Scratch<uint8_t> noise(items.size() * params.encryption_noise_bytes());
  for (Item& item : std::span(items.data(), items.size())) {
    std::ranges::copy(public_key_.hash_, &item.message_and_hash[kSymmetricBytes]);
    std::ranges::copy(secrets_[0].z, item.z_and_ciphertext);
    std::memset(item.ciphertext() + params.ciphertext_bytes(), 0, kCiphertextSlack);
  }
  for (size_t first = 0; first < ciphertexts.size(); first += kGroupSize) {
    DecapsulateGroup(ciphertexts.subspan(first, std::min(kGroupSize, ciphertexts.size() - first)),
                     items.data(), noise.data(), &secrets[first * kSymmetricBytes]);
  }
}

// Algorithm 18, step by step over the group. Not inlined, so that its frame is wiped.
[[gnu::noinline]] void PrivateKey::DecapsulateGroup(std::span<const ByteView> ciphertexts,
                                                    Item* items, uint8_t* noise,
                                                    uint8_t* secrets) const {
  const Params& params = public_key_.params_;
  const Isa isa = public_key_.isa_;
  const Kernels& kernels = KernelsFor(isa);
  const size_t count = ciphertexts.size();
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(items[i].ciphertext(), ciphertexts[i].data(), params.ciphertext_bytes());
    kernels.decrypt(params, secrets_[0].s, items[i].ciphertext(), items[i].message_and_hash);
  }
  EndStage("decrypt");

  simd::HashRows(
      isa, simd::kShake256,
      {items->z_and_ciphertext, sizeof(Item), kSymmetricBytes + params.ciphertext_bytes()},
      {secrets, kSymmetricBytes, kSymmetricBytes}, count);
  EndStage("reject");

  simd::HashRows(isa, simd::kSha3_512, {items->message_and_hash, sizeof(Item), kPairBytes},
                 {items->secret_and_coins, sizeof(Item), kPairBytes}, count);
  SampleNoiseBytes(params, isa,
                   {&items->secret_and_coins[kSymmetricBytes], sizeof(Item), kSymmetricBytes},
                   count, params.encryption_noise_count(), noise);
  EndStage("noise");

  for (size_t i = 0; i < count; ++i) {
    const Plaintext plaintext{items[i].message_and_hash,
                              noise + i * params.encryption_noise_bytes()};
    const uint64_t valid = kernels.mask_if_encrypts_to(params, public_key_.factors_.data(),
                                                       plaintext, items[i].ciphertext());
    CopyIf(valid, {items[i].secret_and_coins, kSymmetricBytes},
           {secrets + i * kSymmetricBytes, kSymmetricBytes});
  }
  EndStage("encrypt");
}

size_t PrivateKey::memory_bytes() const {
  return sizeof *this + public_key_.factors_.size() * sizeof(Factor) + sizeof(Secrets);
}

}  // namespace pqbatch::mlkem
