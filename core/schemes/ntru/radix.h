// NTRU Prime's encoding of 761 numbers under a common bound. Neighbours merge into one number,
// whose low bytes go out while it is large; what is left of them merges again, until one remains.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/math/polymul/multiplier.h"

namespace pqbatch::ntru {

// A coefficient c stands for the number (c + 2295) / step. All of it is public.
class RadixCode {
 public:
  static constexpr size_t kCount = 761;

  explicit RadixCode(int step);

  size_t bytes() const { return bytes_; }
  void Write(const polymul::Polynomial& from, uint8_t* to) const;
  // Every string gives some polynomial. Returns whether it is the string that Write gives for that.
  bool Read(const uint8_t* from, polymul::Polynomial& to) const;

 private:
  // In each pass, all numbers have one bound but the last.
  struct Pass {
    size_t count;
    uint32_t bound;
    uint32_t last_bound;
    size_t offset;
    int pair_bytes;
    int last_pair_bytes;  // If `count` is even.
  };

  int step_;
  std::vector<Pass> passes_;
  uint32_t final_bound_ = 0;  // It takes the last two bytes.
  size_t bytes_ = 0;
};

}  // namespace pqbatch::ntru
