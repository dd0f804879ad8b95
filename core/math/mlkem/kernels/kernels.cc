#include "core/math/mlkem/kernels/kernels.h"

#include <cstring>

#include "core/base/constant_time.h"
#include "core/math/mlkem/kernels/coding.h"
#include "core/math/mlkem/kernels/ntt.h"
#include "core/math/mlkem/kernels/uniform.h"

namespace pqbatch::mlkem::PQBATCH_TARGET {
namespace {

static_assert(sizeof(Lanes) <= kSlack);

// Calls `body` with `params` as a template argument.
template <typename Body>
PQBATCH_INLINE auto Specialize(const Params& params, const Body& body) {
  if (params.rank == kMlKem512.rank) return body.template operator()<kMlKem512>();
  return params.rank == kMlKem768.rank ? body.template operator()<kMlKem768>()
                                       : body.template operator()<kMlKem1024>();
}

PQBATCH_INLINE void LoadInLaneOrder(const Poly& ntt, LanePoly& poly) {
  for (int i = 0; i < kVectors; i += 2) {
    Lanes a = LoadLanes(ntt, i);
    Lanes b = LoadLanes(ntt, i + 1);
    ToLaneOrder(a, b);
    poly[i] = a;
    poly[i + 1] = b;
  }
}

void MakeFactor(const Poly& ntt, Factor& factor) {
  LanePoly poly;
  LoadInLaneOrder(ntt, poly);
  ToFactor(poly, factor);
}

// Algorithm 13, from line 8.
template <Params kSet>
void GenerateAs(const Poly* matrix, const uint8_t* random, uint8_t* s_out, uint8_t* t_out) {
  constexpr int kRank = kSet.rank;
  const Noise<kSet.eta1, 2 * kRank> noise(random, kSet.noise_bytes());
  LanePoly polys[2 * kRank];  // s and then e, which becomes t.
  for (int j = 0; j < 2 * kRank; ++j) {
    for (int i = 0; i < kVectors; ++i) polys[j][i] = noise.Get(j, i);
  }
  Ntt<2 * kRank>(polys);
  Factor s[kRank];
  for (int j = 0; j < kRank; ++j) {
    for (Lanes& vector : polys[j].vectors) vector = ReduceFully(vector);
    ToFactor(polys[j], s[j]);
  }
  for (int j = kRank; j < 2 * kRank; ++j) {
    LanePoly row[kRank];
    LanePoly product;
    for (LanePoly& entry : row) LoadInLaneOrder(*matrix++, entry);
    InnerProduct<kRank>(s, row, product);
    for (int i = 0; i < kVectors; ++i) {
      polys[j][i] = ReduceFully(polys[j][i] + Multiply(product[i], kNttTables.times_128, 0));
    }
  }
  for (int j = s_out == nullptr ? kRank : 0; j < 2 * kRank; ++j) {
    for (int i = 0; i < kVectors; i += 2) FromLaneOrder(polys[j][i], polys[j][i + 1]);
    Pack<12>(polys[j], (j < kRank ? s_out : t_out) + j % kRank * EncodedBytes(12));
  }
}

void Generate(const Params& params, const Poly* matrix, const uint8_t* noise, uint8_t* s,
              uint8_t* t) {
  Specialize(params, [&]<Params kSet> { GenerateAs<kSet>(matrix, noise, s, t); });
}

// Algorithm 14, short of encoding: gives u and then v, compressed.
template <Params kSet>
[[gnu::noinline]] void EncryptAs(const Factor* public_key, Plaintext plaintext, LanePoly* out) {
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
  Ntt<kRank>(y);

  for (int j = 0; j <= kRank; ++j) InnerProduct<kRank>(&public_key[j * kRank], y, out[j]);
  InverseNtt<kRank + 1>(out);
  for (int j = 0; j < kRank; ++j) {
    PQBATCH_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      out[j][i] = Compress<kSet.u_bits>(out[j][i] + errors.Get(j, i));
    }
  }
  for (int i = 0; i < kVectors; ++i) {
    const Lanes mu = Decompress<1>(Unpack<1>(message, i));
    out[kRank][i] = Compress<kSet.v_bits>(out[kRank][i] + errors.Get(kRank, i) + mu);
  }
}

void Encrypt(const Params& params, const Factor* public_key, Plaintext plaintext,
             uint8_t* ciphertext) {
  LanePoly compressed[kMaxRank + 1];
  Specialize(params, [&]<Params kSet> {
    EncryptAs<kSet>(public_key, plaintext, compressed);
    for (int j = 0; j < kSet.rank; ++j) ciphertext = Pack<kSet.u_bits>(compressed[j], ciphertext);
    Pack<kSet.v_bits>(compressed[kSet.rank], ciphertext);
  });
}

template <int kBits>
PQBATCH_INLINE Lanes Difference(const LanePoly& compressed, const uint8_t* encoded) {
  Lanes difference{};
  for (int i = 0; i < kVectors; ++i) {
    difference |= compressed[i] ^ Unpack<kBits>(encoded, i);
  }
  return difference;
}

// Encoding is one to one, so comparing the numbers is comparing the bytes, and costs less.
uint64_t MaskIfEncryptsTo(const Params& params, const Factor* public_key, Plaintext plaintext,
                          const uint8_t* ciphertext) {
  LanePoly compressed[kMaxRank + 1];
  Lanes difference{};
  Specialize(params, [&]<Params kSet> {
    EncryptAs<kSet>(public_key, plaintext, compressed);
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
  Ntt<kSet.rank>(u);
  LanePoly w;
  InnerProduct<kSet.rank>(private_key, u, w);
  InverseNtt<1>(&w);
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
    .sample_uniform = SampleUniform,
    .generate = Generate,
    .encrypt = Encrypt,
    .mask_if_encrypts_to = MaskIfEncryptsTo,
    .decrypt = Decrypt,
};

}  // namespace pqbatch::mlkem::PQBATCH_TARGET
