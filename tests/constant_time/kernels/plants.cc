#include "tests/constant_time/plants.h"

#include <cstdlib>
#include <cstring>

#include "core/base/constant_time.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::checks::PQBATCH_TARGET {
namespace {

void Keep(const void* data) { asm volatile("" : : "r"(data) : "memory"); }

void Branch(const uint8_t* secret) {
  for (size_t i = 0; i < kPlantSecretBytes; ++i) {
    if (secret[i] & 1) Keep(secret);
  }
}

void Index(const uint8_t* secret) {
  static simd::Words table[4];
  Keep(table);
  simd::Words sum{};
  for (size_t i = 0; i < kPlantSecretBytes; ++i) sum ^= table[secret[i] & 3];
  Keep(&sum);
}

void Gather(const uint8_t* secret) {
#if defined(__AVX2__)
  static int32_t table[16];
  Keep(table);
  const auto indices = simd::Broadcast<simd::Words>(Load<uint64_t>(secret) & 0x0000000f0000000f);
#if defined(__AVX512F__)
  const auto entries = _mm512_mask_i32gather_epi32(__m512i{}, 0xffff, __m512i(indices), table, 4);
#else
  const auto entries = _mm256_i32gather_epi32(table, __m256i(indices), 4);
#endif
  Keep(&entries);
#else
  Index(secret);
#endif
}

// As in KyberSlash, only the dividend is secret.
void Divide(const uint8_t* secret) {
  const uint32_t quotient = Load<uint32_t>(secret) / ValueBarrier<uint32_t>(3329);
  Keep(&quotient);
}

void LeaveOnStack(const uint8_t* secret) {
  uint8_t copy[kPlantSecretBytes];
  std::memcpy(copy, secret, sizeof copy);
  Keep(copy);
}

void LeaveInHeap(const uint8_t* secret) {
  void* const copy = std::malloc(kPlantSecretBytes);
  std::memcpy(copy, secret, kPlantSecretBytes);
  Keep(copy);
  std::free(copy);
}

}  // namespace

const PlantKernels kPlantKernels = {Branch, Index, Gather, Divide, LeaveOnStack, LeaveInHeap};

}  // namespace pqbatch::checks::PQBATCH_TARGET
