// HQC's code: a Reed-Solomon code, each of whose symbols is sent as a repeated Reed-Muller
// codeword.
//
// Counts are public, and all else is secret. The kernels leave secrets in up to kStackBytes of
// stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/hqc/params.h"
#include "core/simd/dispatch.h"

namespace pqbatch::hqc {

inline constexpr size_t kStackBytes = 80 << 10;

struct Kernels {
  // These take `count` Reed-Solomon words that lie end to end: parity symbols, then the message.
  // A word has a byte of a vector, so up to 64 cost as much as one.
  void (*write_parity)(const Params& params, uint8_t* words, size_t count);
  // Corrects only the message. With more than t wrong symbols, the result is arbitrary.
  void (*correct)(const Params& params, uint8_t* words, size_t count);

  // These take `count` symbols, of any number of words, and `copies` blocks for each.
  void (*add_blocks)(size_t copies, const uint8_t* symbols, size_t count, uint8_t* blocks);
  // Finds the nearest codeword. Of several, it takes the one with the lowest 7 low bits.
  void (*decode_blocks)(size_t copies, const uint8_t* blocks, size_t count, uint8_t* symbols);
};
PQBATCH_DECLARE_KERNELS(Kernels)

}  // namespace pqbatch::hqc
