#include "core/base/random.h"

#include <sodium/core.h>
#include <sodium/randombytes.h>

#include <cstdlib>

#include "core/base/constant_time.h"

namespace pqbatch {
namespace {

// libsodium finds the system's generator and picks its code for this CPU here, before main.
const int kSodiumStatus = sodium_init();

// What one system call gives. More is ChaCha20's stream under a fresh key, which costs far less.
constexpr size_t kMostFromSystem = 256;

}  // namespace

void FillRandom(MutableByteView out) {
  if (kSodiumStatus < 0) std::abort();
  if (out.empty()) return;
  if (out.size() <= kMostFromSystem) {
    randombytes_buf(out.data(), out.size());
  } else {
    const StackWiper wiper(4 << 10);
    randombytes_buf_deterministic(out.data(), out.size(),
                                  RandomSecret(randombytes_SEEDBYTES).data());
  }
  Classify(out.data(), out.size());
}

SecretBytes RandomSecret(size_t size) {
  SecretBytes secret(size);
  FillRandom(secret);
  return secret;
}

}  // namespace pqbatch
