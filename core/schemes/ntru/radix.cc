#include "core/schemes/ntru/radix.h"

#include <bit>
#include <utility>

#include "core/base/bytes.h"

namespace pqbatch::ntru {
namespace {

using polymul::kPrime;

// Takes bytes off a merged number's bound until it is under 2^14, and returns how many: 1 or 2.
int Shed(uint32_t& bound) {
  int bytes = 0;
  for (; bound >= 1 << 14; ++bytes) bound = DivideRoundingUp(bound, 256);
  return bytes;
}

// Undoes `count` merges, whose low bytes have the type Low. Returns whether no number was too
// large.
template <typename Low>
bool Split(const uint16_t* __restrict high, const uint8_t* __restrict low, size_t count,
           uint16_t first_bound, uint16_t second_bound, uint16_t* __restrict numbers) {
  // Under 2^32, and exact for what is under 2^29.
  const int shift = 30 + std::bit_width(first_bound);
  const auto reciprocal = static_cast<uint32_t>((uint64_t{1} << shift) / first_bound + 1);
  uint16_t room = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t merged = high[i] << 8 * sizeof(Low) | Load<Low>(low + i * sizeof(Low));
    const auto second = static_cast<uint16_t>(uint64_t{merged} * reciprocal >> shift);
    numbers[2 * i] = merged - second * first_bound;
    numbers[2 * i + 1] = second;
    room |= second_bound - 1 - second;
  }
  if (room >> 15 == 0) return true;
  for (size_t i = 0; i < count; ++i) numbers[2 * i + 1] %= second_bound;
  return false;
}

}  // namespace

RadixCode::RadixCode(int step) : step_(step) {
  uint32_t bound = (kPrime - 1) / step + 1;
  uint32_t last_bound = bound;
  for (size_t count = kCount; count > 1; count = DivideRoundingUp(count, 2)) {
    Pass pass{count, bound, last_bound, bytes_, 0, 0};
    if (count % 2 == 0) pass.last_pair_bytes = Shed(last_bound *= bound);
    pass.pair_bytes = Shed(bound *= bound);
    bytes_ += (count - 1) / 2 * pass.pair_bytes + pass.last_pair_bytes;
    passes_.push_back(pass);
  }
  final_bound_ = last_bound;
  bytes_ += 2;
}

// Each store of two bytes may be half overwritten by the next.
void RadixCode::Write(const polymul::Polynomial& from, uint8_t* to) const {
  uint16_t numbers[kCount];
  for (size_t i = 0; i < kCount; ++i) numbers[i] = from[i] + kPrime / 2;
  if (step_ == 3) {
    for (uint16_t& number : numbers) number /= 3;
  }
  for (const Pass& pass : passes_) {
    const auto merge = [&, bound = pass.bound](size_t pair, int bytes) {
      const uint32_t merged = numbers[2 * pair] + bound * numbers[2 * pair + 1];
      Store<uint16_t>(to, merged);
      to += bytes;
      numbers[pair] = merged >> 8 * bytes;
    };
    const size_t pairs = (pass.count - 1) / 2;
    for (size_t pair = 0, bytes = pass.pair_bytes; pair < pairs; ++pair) merge(pair, bytes);
    if (pass.count % 2 == 0) {
      merge(pairs, pass.last_pair_bytes);
    } else {
      numbers[pairs] = numbers[2 * pairs];
    }
  }
  Store(to, numbers[0]);
}

bool RadixCode::Read(const uint8_t* from, polymul::Polynomial& to) const {
  uint16_t first[kCount], second[kCount];
  uint16_t* merged = first;
  uint16_t* numbers = second;
  merged[0] = Load<uint16_t>(from + bytes_ - 2);
  bool canonical = merged[0] < final_bound_;
  merged[0] %= final_bound_;
  for (size_t p = passes_.size(); p-- > 0; std::swap(merged, numbers)) {
    const Pass& pass = passes_[p];
    const size_t pairs = (pass.count - 1) / 2;
    const auto split = [&](size_t start, size_t count, int bytes, uint32_t second_bound) {
      canonical &=
          (bytes == 1 ? Split<uint8_t>
                      : Split<uint16_t>)(merged + start,
                                         from + pass.offset + start * pass.pair_bytes, count,
                                         pass.bound, second_bound, numbers + 2 * start);
    };
    split(0, pairs, pass.pair_bytes, pass.bound);
    if (pass.count % 2 == 0) {
      split(pairs, 1, pass.last_pair_bytes, pass.last_bound);
    } else {
      numbers[2 * pairs] = merged[pairs];
    }
  }
  const int16_t step = step_;
  for (size_t i = 0; i < kCount; ++i) to[i] = merged[i] * step - kPrime / 2;
  return canonical;
}

}  // namespace pqbatch::ntru
