// The decoder that Classic McEliece, McBits and NTS-KEM share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/params.h"
#include "core/math/goppa/polynomial.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// Both paths give the same results.
enum class Path {
  kBatch,   // One word per lane: a pass costs the same for 1 word as for 256.
  kSingle,  // One word at a time, bitsliced within it.
};

// The positions of the code that a received word covers. It is zero at the others.
struct WordRange {
  size_t first;
  size_t bits;  // At most kMaxWordBits.
};

class Decoder {
 public:
  // g is square-free, with no root in the support. It and the control bits are secret.
  Decoder(const Params& params, const Polynomial& g, ByteView control_bits, WordRange range,
          Isa isa);

  // If words[i] is at distance exactly t from a codeword, sets errors[i] to the n-bit difference
  // and decoded[i] to all ones. Otherwise decoded[i] is zero and errors[i] has no meaning.
  // Thread-safe.
  //   words             public; bytes and bits past the range are ignored
  //   errors, decoded   secret
  // Cost: depends on the words alone, and hardly on their values.
  void Decode(std::span<const ByteView> words, MutableRows errors, uint64_t* decoded) const;
  void Decode(std::span<const ByteView> words, MutableRows errors, uint64_t* decoded,
              Path path) const;

  size_t memory_bytes() const;

 private:
  Params params_;
  WordRange range_;
  Isa isa_;
  // See DecodingTables.
  LockedVector<Strip> columns_;
  LockedVector<SlicedElements> weights_;
  LockedBytes swap_bytes_;
  LockedVector<uint64_t> swap_bits_;
};

}  // namespace pqbatch::goppa
