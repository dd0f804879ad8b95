#include "core/schemes/hybrid/combiner.h"

#include <algorithm>
#include <cstring>

#include "core/base/secret.h"
#include "core/base/stage_timer.h"
#include "core/simd/keccak.h"

namespace pqbatch {
namespace {

// Items hashed together: a multiple of the widest Keccak, and few enough to stay in cache.
constexpr size_t kGroupSize = 16;

constexpr size_t kField = kHybridSecretBytes;  // Hashes have this size too.

}  // namespace

std::string CombinerLabel(std::string_view first_name, std::string_view second_name) {
  if (first_name.ends_with('f')) first_name.remove_suffix(1);
  return std::string(first_name).append("+").append(second_name);
}

void Combine(std::span<const Combiner* const> combiners, std::span<const ByteView> ciphertexts,
             ByteView first, ByteView second, MutableByteView secrets) {
  if (ciphertexts.empty()) return;
  const Isa isa = combiners.front()->isa;
  const std::string& label = combiners.front()->label;
  const size_t group = std::min(ciphertexts.size(), kGroupSize);
  const size_t ciphertext_bytes = ciphertexts.front().size();
  const size_t input_bytes = 4 * kField + label.size();
  Bytes gathered(group * ciphertext_bytes);
  const Scratch<uint8_t> scratch(group * input_bytes);
  const MutableRows inputs{scratch.data(), input_bytes, input_bytes};
  for (size_t i = 0; i < group; ++i) std::ranges::copy(AsBytes(label), inputs[i] + 4 * kField);

  for (size_t start = 0; start < ciphertexts.size(); start += group) {
    const size_t count = std::min(group, ciphertexts.size() - start);
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(inputs[i], &first[(start + i) * kField], kField);
      std::memcpy(inputs[i] + kField, &second[(start + i) * kField], kField);
      std::ranges::copy(combiners[start + i]->public_key_sha3, inputs[i] + 3 * kField);
      std::memcpy(&gathered[i * ciphertext_bytes], ciphertexts[start + i].data(), ciphertext_bytes);
    }
    simd::HashRows(isa, simd::kSha3_256, {gathered.data(), ciphertext_bytes, ciphertext_bytes},
                   {inputs.data + 2 * kField, input_bytes, kField}, count);
    simd::HashRows(isa, simd::kSha3_256, {inputs.data, input_bytes, input_bytes},
                   {&secrets[start * kField], kField, kField}, count);
  }
  EndStage("combine");
}

}  // namespace pqbatch
