#include "core/simd/keccak.h"

#include <gtest/gtest.h>
#include <openssl/evp.h>

#include "tests/support/testing.h"

namespace pqbatch::simd {
namespace {

Bytes OpenSslHash(const EVP_MD* algorithm, ByteView message, size_t size) {
  Bytes digest(size);
  EVP_MD_CTX* context = EVP_MD_CTX_new();
  EVP_DigestInit(context, algorithm);
  EVP_DigestUpdate(context, message.data(), message.size());
  if (EVP_MD_get_flags(algorithm) & EVP_MD_FLAG_XOF) {
    EVP_DigestFinalXOF(context, digest.data(), size);
  } else {
    EVP_DigestFinal(context, digest.data(), nullptr);
  }
  EVP_MD_CTX_free(context);
  return digest;
}

TEST(KeccakTest, AgreesWithOpenSslAtEveryLengthAndCount) {
  const struct {
    Sponge sponge;
    const EVP_MD* algorithm;
    size_t digest_size;
  } hashes[] = {{kShake128, EVP_shake128(), 341},
                {kShake256, EVP_shake256(), 136},
                {kSha3_256, EVP_sha3_256(), 32},
                {kSha3_384, EVP_sha3_384(), 48},
                {kSha3_512, EVP_sha3_512(), 64}};
  TestRandom random(1);
  for (const Isa isa : SupportedIsas()) {
    for (const auto& [sponge, algorithm, digest_size] : hashes) {
      for (size_t size = 0; size <= 2 * sponge.rate + 1; ++size) {
        const size_t count = 1 + size % 19;
        const Bytes in = random.NextBytes(count * (size + 1));
        Bytes out(count * digest_size);
        HashRows(isa, sponge, {in.data(), size + 1, size}, {out.data(), digest_size, digest_size},
                 count);
        for (size_t i = 0; i < count; ++i) {
          ASSERT_EQ(Hex({&out[i * digest_size], digest_size}),
                    Hex(OpenSslHash(algorithm, {&in[i * (size + 1)], size}, digest_size)))
              << ExactIsaName(isa) << ", rate " << sponge.rate << ", size " << size;
        }
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::simd
