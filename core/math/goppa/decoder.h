// The decoder that Classic McEliece, McBits and NTS-KEM share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/math/goppa/kernels/kernels.h"
#include "core/math/goppa/params.h"
#include "core/math/goppa/polynomial.h"
#include "core/simd/dispatch.h"

namespace pqbatch::goppa {

// All paths give the same results. A pass has one word per lane, and finding their locators and
// roots costs the same for 1 word as for 256, whatever their keys.
enum class Path {
  kCheapest,    // A mix of the others, chosen by the number of words under each key.
  kBatch,       // Passes. Consecutive words under one key share its large tables.
  kAcrossKeys,  // Passes, without those tables: each word takes its key's steps alone.
  kSingle,      // One word at a time, bitsliced within it.
};

// The positions of the code that a received word covers. It is zero at the others.
struct WordRange {
  size_t first;
  size_t bits;  // At most kMaxWordBits.
};

// The best distance between rows of errors. A pass writes a few bytes of each row in turn, and rows
// that are an odd number of cache lines apart do not evict each other.
constexpr size_t RowStride(size_t row_bytes) { return RoundUp(row_bytes, 64) | 64; }

// What locked vectors take up: they come in whole pages.
template <typename... Vectors>
size_t LockedBytesOf(const Vectors&... vectors) {
  return (RoundUp(std::span(vectors).size_bytes(), 4096) + ...);
}

class Decoder {
 public:
  // g is square-free, with no root in the support. It and the control bits are secret.
  Decoder(const Params& params, const Polynomial& g, ByteView control_bits, WordRange range,
          Isa isa);
  Decoder(Decoder&&) noexcept;
  ~Decoder();

  // If words[i] is at distance exactly t from a codeword of decoders[i], sets errors[i] to the
  // n-bit difference and decoded[i] to all ones. Otherwise decoded[i] is zero and errors[i] has no
  // meaning. The decoders differ in their secrets alone. Thread-safe.
  //   words             public; bytes and bits past the range are ignored
  //   errors, decoded   secret
  // Cost: depends on which words have the same decoder, and hardly on their values.
  static void Decode(std::span<const Decoder* const> decoders, std::span<const ByteView> words,
                     MutableRows errors, uint64_t* decoded, Path path = Path::kCheapest);

  // Grows once, about tenfold, when the large tables are first needed.
  size_t memory_bytes() const;

 private:
  struct LargeTables;
  struct Group;

  bool WorthAPass(const Group& group) const;
  void DecodeInPass(const Group& group, size_t shortest_run) const;
  DecodingTables tables() const;
  const LargeTables& large_tables() const;

  Params params_;
  WordRange range_;
  Isa isa_;
  // See DecodingTables.
  LockedVector<SlicedElements> weights_;
  LockedVector<uint64_t> swap_bits_;
  LockedVector<Gf> support_and_g_;  // For the large tables. The support is that of the range.
  std::unique_ptr<LargeTables> large_tables_;
};

}  // namespace pqbatch::goppa
