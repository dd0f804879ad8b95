#include "core/math/mlkem/kernels/kernels.h"

#include <cstring>

#include "core/base/constant_time.h"
#include "core/math/mlkem/kernels/coding.h"
#include "core/math/mlkem/kernels/ntt.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {
namespace {

static_assert(sizeof(Lanes) <= kCiphertextSlack);

// Calls `body` with `params` as a template argument.
template <typename Body>
PQBATCH_INLINE auto Specialize(const Params& params, const Body& body) {
  if (params.rank == kMlKem512.rank) return body.template operator()<kMlKem512>();
  return params.rank == kMlKem768.rank ? body.template operator()<kMlKem768>()
                                       : body.template operator()<kMlKem1024>();
}

void SampleNoiseNtt(const Params& params, const uint8_t* random, Poly& ntt) {
  LanePoly poly;
  Specialize(params, [&]<Params kSet> {
    const Noise<kSet.eta1, 1> noise(random, 0);
    for (int i = 0; i < kVectors; ++i) poly[i] = noise.Get(0, i);
  });
  Ntt(poly);
  FromLaneOrder(poly);
  for (int i = 0; i < kVectors; ++i) StoreLanes(ntt, i, ReduceFully(poly[i]));
}

void AddInnerProduct(const Params& params, const Factor* factors, const Poly* ntts, Poly& sum) {
  LanePoly ordered[kMaxRank];
  for (int j = 0; j < params.rank; ++j) {
    ordered[j] = Load<LanePoly>(&ntts[j]);
    ToLaneOrder(ordered[j]);
  }
  LanePoly product;
  Specialize(params, [&]<Params kSet> { InnerProduct<kSet.rank>(factors, ordered, product); });
  FromLaneOrder(product);
  for (int i = 0; i < kVectors; ++i) {
    const Lanes term = Multiply(product[i], kNttTables.times_128, 0);
    StoreLanes(sum, i, ReduceFully(LoadLanes(sum, i) + term));
  }
}

// Algorithm 14, short of encoding.
template <Params kSet>
void EncryptAs(const Factor* public_key, Plaintext plaintext, Poly* compressed) {
  constexpr int kRank = kSet.rank;
  uint8_t message[kSymmetricBytes + sizeof(Lanes)] = {};
  std::memcpy(message, plaintext.message, kSymmetricBytes);
  constexpr size_t kStride = kSet.noise_bytes();
  const Noise<kSet.eta1, kRank> noise(plaintext.noise, kStride);
  const Noise<kEta2, kRank + 1> errors(plaintext.noise + kRank * kStride, kStride);
  LanePoly y[kRank];
  for (int j = 0; j < kRank; ++j) {
    for (int i = 0; i < kVectors; ++i) y[j][i] = noise.Get(j, i);
  }
  for (LanePoly& poly : y) Ntt(poly);

  LanePoly products[kRank + 1];
  for (int j = 0; j <= kRank; ++j) InnerProduct<kRank>(&public_key[j * kRank], y, products[j]);
  for (LanePoly& poly : products) InverseNtt(poly);
  for (int j = 0; j < kRank; ++j) {
    for (int i = 0; i < kVectors; ++i) {
      const Lanes u = products[j][i] + errors.Get(j, i);
      StoreLanes(compressed[j], i, Compress<kSet.u_bits>(u));
    }
  }
  for (int i = 0; i < kVectors; ++i) {
    const Lanes mu = Decompress<1>(Unpack<1>(message, i));
    const Lanes v = products[kRank][i] + errors.Get(kRank, i) + mu;
    StoreLanes(compressed[kRank], i, Compress<kSet.v_bits>(v));
  }
}

void Encrypt(const Params& params, const Factor* public_key, Plaintext plaintext,
             Poly* compressed) {
  Specialize(params, [&]<Params kSet> { EncryptAs<kSet>(public_key, plaintext, compressed); });
}

template <int kBits>
PQBATCH_INLINE Lanes Difference(const Poly& compressed, const uint8_t* encoded) {
  Lanes difference{};
  for (int i = 0; i < kVectors; ++i) {
    difference |= LoadLanes(compressed, i) ^ Unpack<kBits>(encoded, i);
  }
  return difference;
}

// Encoding is one to one, so comparing the numbers is comparing the bytes, and costs less.
uint64_t MaskIfEncryptsTo(const Params& params, const Factor* public_key, Plaintext plaintext,
                          const uint8_t* ciphertext) {
  Poly compressed[kMaxRank + 1];
  Encrypt(params, public_key, plaintext, compressed);
  Lanes difference{};
  Specialize(params, [&]<Params kSet> {
    for (int j = 0; j < kSet.rank; ++j, ciphertext += EncodedBytes(kSet.u_bits)) {
      difference |= Difference<kSet.u_bits>(compressed[j], ciphertext);
    }
    difference |= Difference<kSet.v_bits>(compressed[kSet.rank], ciphertext);
  });
  uint64_t any = 0;
  for (size_t i = 0; i < simd::kWordCount<Lanes>; ++i) any |= simd::Words(difference)[i];
  return MaskIfZero(any);
}

// Algorithm 15.
template <Params kSet>
void DecryptAs(const Factor* private_key, const uint8_t* ciphertext, uint8_t* message) {
  LanePoly u[kSet.rank];
  for (LanePoly& poly : u) {
    for (int i = 0; i < kVectors; ++i) {
      poly[i] = Decompress<kSet.u_bits>(Unpack<kSet.u_bits>(ciphertext, i));
    }
    ciphertext += EncodedBytes(kSet.u_bits);
  }
  for (LanePoly& poly : u) Ntt(poly);
  LanePoly w;
  InnerProduct<kSet.rank>(private_key, u, w);
  InverseNtt(w);
  for (int i = 0; i < kVectors; ++i) {
    w[i] = Compress<1>(Decompress<kSet.v_bits>(Unpack<kSet.v_bits>(ciphertext, i)) - w[i]);
  }
  PackBits(w, message);
}

void Decrypt(const Params& params, const Factor* private_key, const uint8_t* ciphertext,
             uint8_t* message) {
  Specialize(params, [&]<Params kSet> { DecryptAs<kSet>(private_key, ciphertext, message); });
}

}  // namespace

const Kernels kKernels = {
    .make_factor = MakeFactor,
    .sample_noise_ntt = SampleNoiseNtt,
    .add_inner_product = AddInnerProduct,
    .encrypt = Encrypt,
    .mask_if_encrypts_to = MaskIfEncryptsTo,
    .decrypt = Decrypt,
};

}  // namespace pqbatch::mlkem::PQBATCH_TARGET
