// Sums of the rotations of a polynomial by secret amounts: modulo 2, which is a sparse product, and
// in the integers, which gives a decoder's counters.
//
// A rotation by any secret amount costs a pass over the polynomial for each bit of that amount, but
// one by less than a vector costs a single pass. So the amounts are sorted, and each rotation
// starts from the one before. Public waypoints, just under a vector apart, are sorted in with them
// and masked out of the sum. Hence no step is too long, whatever the key, and the method cannot
// fail.
#include <cstring>

#include "core/base/constant_time.h"
#include "core/math/qcmdpc/shifter.h"
#include "core/math/qcmdpc/target.h"

namespace pqbatch::qcmdpc::PQBATCH_TARGET {
namespace {

constexpr size_t kLongestStep = kVectorBits - 1;
constexpr size_t kSteps = 4;  // In one pass over the polynomial.

static_assert(Walk::kFirstStop + RoundUp(kMaxKeyWeight + kMaxLength / kLongestStep, 16) <=
              sizeof(Walk::stops) / sizeof(int32_t));

// A stop is twice its rotation, plus one if it belongs in the sum.
constexpr int32_t kPastEveryStop = 1 << 20;

PQBATCH_INLINE Ints Lesser(Ints a, Ints b) { return a < b ? a : b; }
PQBATCH_INLINE Ints Greater(Ints a, Ints b) { return a < b ? b : a; }

// Inserts `stop` among `count` sorted ones, which have a zero before them and kPastEveryStop after.
PQBATCH_INLINE void Insert(int32_t stop, size_t count, int32_t* stops) {
  for (size_t i = count / kVectorInts + 1; i-- > 0;) {
    int32_t* at = stops + i * kVectorInts;
    Store(at, Greater(Load<Ints>(at - 1), Lesser(Load<Ints>(at), Ints{} + stop)));
  }
}

// A polynomial that is rotated down in place.
class Walker {
 public:
  // Takes one padded polynomial of scratch.
  Walker(size_t length, const uint64_t* start, Words* scratch)
      : last_(length / kVectorBits),
        row_(scratch),
        last_bits_(LowBits(length % kVectorBits)),
        wrap_(kVectorBits - length % kVectorBits) {
    std::memcpy(row_, start, (last_ + 1) * sizeof(Words));
  }

  // Goes on to the next kSteps stops. For each column, calls add(column, terms) with that vector of
  // each of their rotations, or zero for a waypoint. Bits from r up are arbitrary.
  template <typename Add>
  PQBATCH_INLINE void Advance(const int32_t* stops, Add add) {
    Shifter shifters[kSteps];
    Words wanted[kSteps];
    Words above[kSteps];  // What each step took in at the column above.
    PQBATCH_UNROLL
    for (size_t i = 0; i < kSteps; ++i) {
      const int32_t* stop = stops + i;
      shifters[i] = Shifter(((stop[0] >> 1) - (stop[-1] >> 1)) & kLongestStep);
      wanted[i] = simd::Broadcast<Words>(MaskFromBit(stop[0]));
      above[i] = Words{};
    }
    Words terms[kSteps];
    const auto step = [&](Words vector) __attribute__((always_inline)) {
      PQBATCH_UNROLL
      for (size_t i = 0; i < kSteps; ++i) {
        const Words shifted = shifters[i](vector, above[i]);
        above[i] = vector;
        vector = shifted;
        terms[i] = shifted & wanted[i];
      }
      return vector;
    };

    // The polynomial's start follows its end, for as far as the steps can reach.
    Words* row = row_;
    PQBATCH_UNROLL
    for (size_t i = kSteps; i > 0; --i) step(wrap_(row[i - 1], row[i]));
    row[last_] = (row[last_] & last_bits_) | wrap_(Words{}, row[0]);
    for (size_t column = last_ + 1; column-- > 0;) {
      row[column] = step(row[column]);
      add(column, terms);
    }
  }

 private:
  size_t last_;  // The vector that holds x^(r - 1).
  Words* row_;
  Words last_bits_;
  Shifter wrap_;
};

// Adds a and b to `sum`, bit by bit, and returns the carries.
PQBATCH_INLINE Words FullAdd(Words& sum, Words a, Words b) {
  const Words old = sum;
  sum = simd::Xor3(old, a, b);
  if constexpr (simd::kHasTernaryLogic) return simd::TernaryLogic<0xe8>(old, a, b);
  return (old & a) | ((old ^ a) & b);
}

// Adds four bits to a two-bit number, and returns the carry out of it.
PQBATCH_INLINE Words AddFour(Words& ones, Words& twos, const Words* bits) {
  Words sum = ones;
  const Words first = FullAdd(sum, bits[0], bits[1]);
  const Words second = FullAdd(sum, bits[2], bits[3]);
  ones = sum;
  return FullAdd(twos, first, second);
}

// The carries between the base-4 digits of bitsliced counters. Those into a digit wait until there
// are four, so each digit is touched a quarter as often as the one below.
class Carries {
 public:
  // Takes 13 padded polynomials of scratch.
  Carries(size_t length, Words* counters, Words* scratch)
      : vectors_(PaddedVectors(length)),
        columns_(length / kVectorBits + 1),
        counters_(counters),
        rows_(scratch) {}

  // Where the next row of carries into `digit` goes. Call Added once it is there.
  Words* Next(size_t digit) const { return Row(digit, waiting_[digit]); }

  void Added(size_t digit) {
    for (; digit < kDigits && ++waiting_[digit] == 4; ++digit) Absorb(digit);
  }

  void Finish() {
    for (size_t digit = 1; digit < kDigits; ++digit) {
      while (waiting_[digit] != 0) {
        std::memset(Next(digit), 0, vectors_ * sizeof(Words));
        Added(digit);
      }
    }
  }

 private:
  static constexpr size_t kDigits = kCounterBits / 2;

  Words* Row(size_t digit, size_t row) const { return rows_ + (4 * (digit - 1) + row) * vectors_; }

  void Absorb(size_t digit) {
    const size_t vectors = vectors_;
    const Words* in = Row(digit, 0);
    Words* ones = counters_ + 2 * digit * vectors;
    Words* out = Next(digit + 1);  // Out of the top digit they are all zero, and are never read.
    for (size_t i = columns_; i-- > 0;) {
      const Words bits[] = {in[i], in[vectors + i], in[2 * vectors + i], in[3 * vectors + i]};
      out[i] = AddFour(ones[i], ones[vectors + i], bits);
    }
    waiting_[digit] = 0;
  }

  size_t vectors_;  // From one row to the next.
  size_t columns_;  // In use.
  Words* counters_;
  Words* rows_;
  size_t waiting_[kDigits + 1] = {};
};

}  // namespace

void PlanWalk(size_t length, const Exponents& exponents, WalkPurpose purpose, Walk& out) {
  const size_t waypoints = length / kLongestStep;
  out.count = RoundUp(waypoints + exponents.count, kSteps);
  int32_t* stops = out.stops + Walk::kFirstStop;
  size_t count = 0;
  while (count < out.count - waypoints - exponents.count) stops[count++] = 0;
  for (size_t i = 1; i <= waypoints; ++i) stops[count++] = 2 * i * kLongestStep;
  for (size_t i = count; i < RoundUp(out.count, kVectorInts); ++i) stops[i] = kPastEveryStop;
  for (size_t i = 0; i < exponents.count; ++i) {
    // To multiply by x^e is to rotate down by r - e.
    const uint32_t exponent = exponents.values[i];
    const uint32_t rotation = purpose == WalkPurpose::kProduct ? length - exponent : exponent;
    Insert(static_cast<int32_t>(2 * (rotation & 0xffff) + 1), count++, stops);
  }
}

void MultiplySparse(size_t length, const Walk& a, const uint64_t* b, uint64_t* out,
                    uint64_t* scratch) {
  Walker walker(length, b, AsVectors(scratch));
  std::memset(out, 0, 8 * PaddedWords(length));
  Words* sum = AsVectors(out);
  for (size_t done = 0; done < a.count; done += kSteps) {
    walker.Advance(a.stops + Walk::kFirstStop + done, [sum](size_t column, const Words* terms) {
      sum[column] = simd::Xor3(simd::Xor3(sum[column], terms[0], terms[1]), terms[2], terms[3]);
    });
  }
  ClearPadding(length, out);
}

void Count(size_t length, const Walk& key, const uint64_t* syndrome, uint64_t* counters,
           uint64_t* scratch) {
  const size_t vectors = PaddedVectors(length);
  std::memset(counters, 0, kCounterBits * vectors * sizeof(Words));
  Words* ones = AsVectors(counters);
  Words* twos = ones + vectors;
  Walker walker(length, syndrome, AsVectors(scratch));
  Carries carries(length, ones, AsVectors(scratch) + vectors);
  for (size_t done = 0; done < key.count; done += kSteps) {
    Words* fours = carries.Next(1);
    walker.Advance(key.stops + Walk::kFirstStop + done, [=](size_t column, const Words* terms) {
      fours[column] = AddFour(ones[column], twos[column], terms);
    });
    carries.Added(1);
  }
  carries.Finish();
}

}  // namespace pqbatch::qcmdpc::PQBATCH_TARGET
