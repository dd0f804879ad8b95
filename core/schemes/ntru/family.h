// What NTRU and NTRU Prime share: keys that are unpacked for each batch, since that costs little
// beside one product; secrets of 32 bytes; and ternary polynomials.
#pragma once

#include <absl/status/status.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/math/polymul/multiplier.h"
#include "core/schemes/batch_public_key.h"
#include "core/schemes/byte_column.h"
#include "core/simd/sort.h"

namespace pqbatch::ntru {

using polymul::kMaxLanes;
using polymul::Multiplier;
using polymul::Polynomial;
using polymul::Polynomials;
using polymul::Ring;
using polymul::Ternary;

inline constexpr size_t kSecretBytes = 32;
inline constexpr Pace kPace = {.encapsulation_batch = kBatchWidth, .keygen_batch = 512};

// Working memory for one polynomial of each item.
class Column {
 public:
  explicit Column(size_t count) : memory_(count) {}
  Polynomial& operator[](size_t item) const { return memory_[item]; }
  Polynomials first(size_t count) const { return {memory_.data(), count}; }
  Polynomials all() const { return first(memory_.size()); }

 private:
  Scratch<Polynomial> memory_;
};

// Sorts word(0) to word(count - 1) as signed numbers, and sets out[i] to the two low bits of the
// i-th. No word ends in two ones.
void SortTags(Isa isa, size_t count, auto word, Polynomial& out) {
  const Scratch<int32_t> words(std::bit_ceil(count));
  for (size_t i = 0; i < count; ++i) words[i] = static_cast<int32_t>(word(i));
  std::fill(&words[count], words.data() + words.size(), INT32_MAX);
  simd::Sort(isa, std::span(words.data(), words.size()));
  for (size_t i = 0; i < count; ++i) out[i] = words[i] & 3;
}

class Family : public BatchEncapsulatingScheme {
 public:
  // `coin_bytes` is what one encapsulation draws.
  Family(SchemeInfo info, size_t coin_bytes)
      : BatchEncapsulatingScheme(std::move(info)), coin_bytes_(coin_bytes) {}

  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa isa) const final;
  std::unique_ptr<PreparedPublicKey> DoPreparePublicKey(ByteView public_key, Isa isa) const final;

  // One ciphertext and one secret for each row of coins, at most kMaxLanes.
  virtual void EncapsulateSome(Isa isa, Multiplier& multiplier, ByteView public_key, Rows coins,
                               size_t count, MutableRows ciphertexts,
                               MutableRows secrets) const = 0;
  // At most kMaxLanes.
  virtual void DecapsulateSome(Isa isa, Multiplier& multiplier, ByteView private_key,
                               std::span<const ByteView> ciphertexts,
                               MutableRows secrets) const = 0;

  size_t coin_bytes() const { return coin_bytes_; }

 private:
  size_t coin_bytes_;
};

}  // namespace pqbatch::ntru
