#include "core/simd/sha2.h"

#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <utility>

#include "tests/support/testing.h"

namespace pqbatch::simd {
namespace {

const std::pair<Sha2, const EVP_MD*> kHashes[] = {
    {Sha2::kSha256, EVP_sha256()}, {Sha2::kSha384, EVP_sha384()}, {Sha2::kSha512, EVP_sha512()}};

// Past two of the longer blocks, and the longest padding.
constexpr size_t kLongest = 2 * 128 + 17;

TEST(Sha2Test, AgreesWithOpenSslAtEveryLengthAndCount) {
  TestRandom random(1);
  for (const Isa isa : SupportedIsas()) {
    for (const auto& [hash, algorithm] : kHashes) {
      for (size_t size = 0; size <= kLongest; ++size) {
        const size_t count = 1 + size % 35;
        const size_t wanted = DigestBytes(hash) - size % 11;
        const Bytes in = random.NextBytes(count * (size + 1));
        Bytes out(count * wanted);
        HashRows(isa, hash, {in.data(), size + 1, size}, {out.data(), wanted, wanted}, count);
        for (size_t i = 0; i < count; ++i) {
          uint8_t expected[EVP_MAX_MD_SIZE];
          EVP_Digest(&in[i * (size + 1)], size, expected, nullptr, algorithm, nullptr);
          ASSERT_EQ(Hex({&out[i * wanted], wanted}), Hex({expected, wanted}))
              << ExactIsaName(isa) << ", " << DigestBytes(hash) << ", size " << size;
        }
      }
    }
  }
}

TEST(Sha2Test, HmacAgreesWithOpenSslWhateverIsRepeated) {
  TestRandom random(2);
  for (const Isa isa : SupportedIsas()) {
    for (const auto& [hash, algorithm] : kHashes) {
      for (size_t size = 0; size <= kLongest; ++size) {
        const size_t count = 1 + size % 19;
        const size_t wanted = DigestBytes(hash);
        const Bytes bytes = random.NextBytes(count * (size + 65));
        const Rows keys = {bytes.data(), size % 2 * 65, size % 65};
        const Rows in = {bytes.data() + 1, size / 2 % 2 * size, size};
        const size_t cut = size / 3;
        Bytes out(count * wanted);
        HmacKeys(isa, hash, keys, count)
            .Mac({{in.data, in.stride, cut}, {in.data + cut, in.stride, size - cut}},
                 {out.data(), wanted, wanted});
        for (size_t i = 0; i < count; ++i) {
          uint8_t expected[EVP_MAX_MD_SIZE];
          HMAC(algorithm, keys[i], static_cast<int>(keys.size), in[i], size, expected, nullptr);
          ASSERT_EQ(Hex({&out[i * wanted], wanted}), Hex({expected, wanted}))
              << ExactIsaName(isa) << ", " << wanted << ", size " << size;
        }
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::simd
