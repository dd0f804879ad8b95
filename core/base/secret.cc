#include "core/base/secret.h"

#include <alloca.h>
#include <sodium/utils.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <new>

namespace pqbatch {
namespace {

std::atomic<uint64_t> failed_locks = 0;

size_t Alignment(Residence residence) {
  static const auto kPageSize = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return residence == Residence::kLocked ? kPageSize : 64;
}

// Locks do not nest, so a locked block shares no page with another.
size_t BlockSize(size_t size, Residence residence) {
  return residence == Residence::kLocked ? RoundUp(size, Alignment(residence)) : size;
}

}  // namespace

void Wipe(void* data, size_t size) {
  if (size > 0) sodium_memzero(data, size);
}

[[gnu::noinline]] void WipeStack(size_t size) { Wipe(alloca(size), size); }

void* AllocateSecret(size_t size, Residence residence) {
  size = BlockSize(size, residence);
  void* data = operator new(size, std::align_val_t{Alignment(residence)});
  if (residence == Residence::kLocked && mlock(data, size) != 0) ++failed_locks;
  return data;
}

uint64_t FailedMemoryLocks() { return failed_locks; }

SecretBytes ConcatenateSecrets(std::initializer_list<ByteView> parts) {
  size_t size = 0;
  for (const ByteView part : parts) size += part.size();
  SecretBytes whole(size);
  uint8_t* end = whole.data();
  for (const ByteView part : parts) end = std::copy(part.begin(), part.end(), end);
  return whole;
}

void FreeSecret(void* data, size_t size, Residence residence) {
  Wipe(data, size);
  if (residence == Residence::kLocked) munlock(data, BlockSize(size, residence));
  operator delete(data, std::align_val_t{Alignment(residence)});
}

}  // namespace pqbatch
