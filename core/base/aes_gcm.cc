#include "core/base/aes_gcm.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/base/constant_time.h"
#include "core/base/secret.h"

namespace pqbatch {
namespace {

constexpr size_t kStackBytes = 2 << 10;  // Covers the blocks and round keys that OpenSSL spills.

void Require(bool ok) {
  if (ok) return;
  std::fputs("pqbatch: OpenSSL cannot run AES-GCM; its default provider must be enabled\n", stderr);
  std::abort();
}

// Asks OpenSSL, and not the processor, since the environment can hide instructions from it. The
// answer is like "OPENSSL_ia32cap=0x7ed8320b078bffff:0x400004219c91a9".
bool UsesInstructions() {
#if defined(__x86_64__)
  constexpr uint64_t kNeeded = uint64_t{1} << 57 | uint64_t{1} << 33;  // AES-NI and PCLMULQDQ.
#elif defined(__aarch64__)
  constexpr uint64_t kNeeded = 1 << 2 | 1 << 5;  // AES and PMULL.
#else
  constexpr uint64_t kNeeded = UINT64_MAX;
#endif
  const char* const settings = OPENSSL_info(OPENSSL_INFO_CPU_SETTINGS);
  const char* const equals = settings ? std::strchr(settings, '=') : nullptr;
  return equals && (std::strtoull(equals + 1, nullptr, 16) & kNeeded) == kNeeded;
}

struct Ciphers {
  const EVP_CIPHER* aes128 = EVP_CIPHER_fetch(nullptr, "AES-128-GCM", nullptr);
  const EVP_CIPHER* aes256 = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  bool available = UsesInstructions();
};

const Ciphers& Fetched() {
  static const Ciphers kCiphers;
  return kCiphers;
}

// Fetches before main, for the reason that hash.cc gives.
[[maybe_unused]] const Ciphers& kFetchedBeforeMain = Fetched();

}  // namespace

bool AesGcm::Available() { return Fetched().available; }

AesGcm::AesGcm(size_t key_bytes) : context_(EVP_CIPHER_CTX_new()) {
  const EVP_CIPHER* const cipher = key_bytes == 16 ? Fetched().aes128 : Fetched().aes256;
  Require(Available() && context_ && cipher &&
          EVP_EncryptInit_ex2(context_, cipher, nullptr, nullptr, nullptr));
}

// Freeing the context wipes it.
AesGcm::~AesGcm() { EVP_CIPHER_CTX_free(context_); }

void AesGcm::Seal(OneTimeKey key, ByteView associated_data, ByteView plaintext,
                  MutableByteView body, MutableByteView tag, ByteView nonce) {
  const StackWiper wiper(kStackBytes);
  Start(key.bytes(), nonce);
  Update(associated_data, nullptr);
  Update(plaintext, body.data());
  Finish(tag);
  // Public: they are the ciphertext.
  Declassify(body.data(), body.size());
  Declassify(tag.data(), tag.size());
}

// OpenSSL's decryption branches on the tag where no checker can be told that the verdict is public.
// So this only encrypts: the body, which gives the plaintext, and then that, which gives the tag.
bool AesGcm::Open(ByteView key, ByteView associated_data, ByteView body, ByteView tag,
                  MutableByteView plaintext, ByteView nonce) {
  const StackWiper wiper(kStackBytes);
  Start(key, nonce);
  Update(body, plaintext.data());
  Start({}, nonce);
  Update(associated_data, nullptr);
  uint8_t body_again[4096];
  for (size_t at = 0; at < plaintext.size(); at += sizeof body_again) {
    Update(plaintext.subspan(at, std::min(sizeof body_again, plaintext.size() - at)), body_again);
  }
  uint8_t expected[kTagBytes];
  Finish(expected);
  // Public: the caller is told whether a message is authentic.
  const bool authentic = Declassified(MaskIfBytesEqual(expected, tag)) != 0;
  Wipe(expected, sizeof expected);
  if (!authentic) Wipe(plaintext.data(), plaintext.size());
  return authentic;
}

void AesGcm::Start(ByteView key, ByteView nonce) {
  Require(EVP_EncryptInit_ex2(context_, nullptr, key.data(), nonce.data(), nullptr));
}

void AesGcm::Update(ByteView in, uint8_t* out) {
  int written = 0;
  Require(in.empty() ||
          EVP_EncryptUpdate(context_, out, &written, in.data(), static_cast<int>(in.size())));
}

void AesGcm::Finish(MutableByteView tag) {
  int written = 0;
  Require(EVP_EncryptFinal_ex(context_, tag.data(), &written) &&
          EVP_CIPHER_CTX_ctrl(context_, EVP_CTRL_AEAD_GET_TAG, kTagBytes, tag.data()) > 0);
}

}  // namespace pqbatch
