#include "core/base/hash.h"

#include <openssl/evp.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "core/base/secret.h"

namespace pqbatch {
namespace {

void Require(bool ok) {
  if (ok) return;
  std::fputs("pqbatch: OpenSSL cannot hash; its default provider must be enabled\n", stderr);
  std::abort();
}

const EVP_MD* Fetch(const char* name) {
  const EVP_MD* algorithm = EVP_MD_fetch(nullptr, name, nullptr);
  Require(algorithm != nullptr);
  return algorithm;
}

struct Algorithms {
  const EVP_MD* sha256 = Fetch("SHA2-256");
  const EVP_MD* sha3_256 = Fetch("SHA3-256");
  const EVP_MD* sha512 = Fetch("SHA2-512");
  const EVP_MD* shake256 = Fetch("SHAKE-256");
};

const Algorithms& Fetched() {
  static const Algorithms kAlgorithms;
  return kAlgorithms;
}

// Fetches before main, while no secret exists. A fetch compares strings on the heap, and glibc's
// vector strcmp reads past a string's end into the next block, which could hold a seed.
[[maybe_unused]] const Algorithms& kFetchedBeforeMain = Fetched();

// OpenSSL keeps a copy of the state or of a block within this much stack.
constexpr size_t kStackBytes = 2 << 10;

// Freeing the context wipes it.
void Hash(const EVP_MD* algorithm, std::initializer_list<ByteView> parts, MutableByteView out) {
  const StackWiper wiper(kStackBytes);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  Require(context && EVP_DigestInit_ex(context.get(), algorithm, nullptr));
  for (const ByteView part : parts) {
    Require(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  }
  Require(EVP_MD_get_flags(algorithm) & EVP_MD_FLAG_XOF
              ? EVP_DigestFinalXOF(context.get(), out.data(), out.size())
              : EVP_DigestFinal_ex(context.get(), out.data(), nullptr));
}

}  // namespace

Digest256 Sha256(std::initializer_list<ByteView> parts) {
  Digest256 digest;
  Hash(Fetched().sha256, parts, digest);
  return digest;
}

Digest256 Sha3_256(std::initializer_list<ByteView> parts) {
  Digest256 digest;
  Hash(Fetched().sha3_256, parts, digest);
  return digest;
}

void Sha512(std::initializer_list<ByteView> parts, std::span<uint8_t, 64> out) {
  Hash(Fetched().sha512, parts, out);
}

void Shake256(std::initializer_list<ByteView> parts, MutableByteView out) {
  Hash(Fetched().shake256, parts, out);
}

}  // namespace pqbatch
