#include "core/base/random.h"

#include <sodium/core.h>
#include <sodium/randombytes.h>

#include <cstdlib>

#include "core/base/constant_time.h"

namespace pqbatch {
namespace {

// libsodium finds the system's generator and picks its code for this CPU here, before main.
const int kSodiumStatus = sodium_init();

}  // namespace

void FillRandom(MutableByteView out) {
  if (kSodiumStatus < 0) std::abort();
  if (out.empty()) return;
  randombytes_buf(out.data(), out.size());
  Classify(out.data(), out.size());
}

SecretBytes RandomSecret(size_t size) {
  SecretBytes secret(size);
  FillRandom(secret);
  return secret;
}

}  // namespace pqbatch
