#include "core/math/goppa/decoder.h"

#include "core/base/constant_time.h"
#include "core/base/stage_timer.h"
#include "core/math/goppa/error_vector.h"
#include "core/math/goppa/permutation.h"

namespace pqbatch::goppa {
namespace {

constexpr size_t kStackBytes = 32 << 10;  // More than either path uses.

// The fewest words for which a pass of the batch path costs less than the single path does, from
// `pqbatch bench --batch_size 1-64`. It varies by up to a quarter with t.
size_t Crossover(const Params& params, Isa isa) {
  const bool small_field = params.field_bits == 12;
  if (isa == Isa::kPortable) return small_field ? 16 : 18;
  if (isa == Isa::kAvx2) return small_field ? 45 : 53;
  return small_field ? 42 : 44;
}

}  // namespace

Decoder::Decoder(const Params& params, const Polynomial& g, ByteView control_bits, WordRange range,
                 Isa isa)
    : params_(params),
      range_(range),
      isa_(isa),
      columns_(SyndromeStrips(params) * RoundUp(range.bits, 64)),
      weights_(SyndromeWeightCount(params)),
      swap_bytes_(8 * params.control_bytes()),
      swap_bits_(params.benes_layers() * params.field_size() / 64) {
  const Permutation permutation = PermutationFromControlBits(params, control_bits);
  const auto support = ReverseBits(params, std::span(permutation).subspan(range.first, range.bits));
  SetupKernelsFor(isa).syndrome_columns(params, g.data(), support.data(), range.bits,
                                        columns_.data());
  SingleKernelsFor(isa).syndrome_weights(params, g.data(), weights_.data());
  size_t bit = 0;
  for (size_t layer = 0; layer < params.benes_layers(); ++layer) {
    for (size_t pair = 0; pair < params.field_size() / 2; ++pair, ++bit) {
      const uint64_t swaps = MaskFromBit(control_bits[bit / 8] >> bit % 8);
      const size_t entry = layer * params.field_size() + LowerEntry(pair, params.benes_gap(layer));
      swap_bytes_[bit] = swaps;
      swap_bits_[entry / 64] |= swaps & uint64_t{1} << entry % 64;
    }
  }
}

void Decoder::Decode(std::span<const ByteView> words, MutableRows errors, uint64_t* decoded) const {
  // Whole passes go to the batch path, and so does a remainder that is worth a pass.
  const size_t pass = BatchKernelsFor(isa_).lanes;
  const size_t rest = words.size() % pass;
  const size_t batched = words.size() - (rest < Crossover(params_, isa_) ? rest : 0);
  if (batched > 0) Decode(words.first(batched), errors, decoded, Path::kBatch);
  if (batched < words.size()) {
    Decode(words.subspan(batched), {errors[batched], errors.stride, errors.size}, decoded + batched,
           Path::kSingle);
  }
}

// A word is accepted when its locator has length t and t roots in the support. No encoding is
// needed to confirm that: docs/security.md has the argument.
void Decoder::Decode(std::span<const ByteView> words, MutableRows errors, uint64_t* decoded,
                     Path path) const {
  const StackWiper wiper(kStackBytes);
  const DecodingTables tables{.params = params_,
                              .word_first = range_.first,
                              .word_bits = range_.bits,
                              .columns = columns_.data(),
                              .weights = weights_.data(),
                              .swap_bytes = swap_bytes_.data(),
                              .swap_bits = swap_bits_.data()};
  if (path == Path::kBatch) {
    BatchKernelsFor(isa_).decode(tables, words.data(), words.size(), errors, decoded);
  } else {
    for (size_t i = 0; i < words.size(); ++i) {
      SingleKernelsFor(isa_).decode(tables, words[i], errors[i], &decoded[i]);
    }
  }
  const uint8_t last_byte_mask = 0xff >> (8 * errors.size - params_.length);
  for (size_t i = 0; i < words.size(); ++i) {
    errors[i][errors.size - 1] &= last_byte_mask;
    decoded[i] &= MaskIfEqual(Weight({errors[i], errors.size}), params_.error_weight);
  }
  EndStage("permute");
}

size_t Decoder::memory_bytes() const {
  return std::span(columns_).size_bytes() + std::span(weights_).size_bytes() + swap_bytes_.size() +
         std::span(swap_bits_).size_bytes();
}

}  // namespace pqbatch::goppa
