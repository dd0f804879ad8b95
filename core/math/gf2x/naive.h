// The tests' oracle: the definitions, one coefficient at a time.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "core/math/gf2x/ring.h"
#include "tests/support/testing.h"

namespace pqbatch::gf2x::naive {

using Bits = std::vector<uint8_t>;  // r of them.
using List = std::vector<uint32_t>;

inline Polynomial Pack(const Bits& bits) {
  Polynomial packed(PaddedWords(bits.size()));
  for (size_t i = 0; i < bits.size(); ++i) packed[i / 64] |= uint64_t{bits[i]} << i % 64;
  return packed;
}

inline Bits Dense(const List& exponents, size_t length) {
  Bits bits(length);
  for (const uint32_t exponent : exponents) bits[exponent] = 1;
  return bits;
}

inline List Support(const Bits& bits) {
  List exponents;
  for (uint32_t i = 0; i < bits.size(); ++i) {
    if (bits[i] != 0) exponents.push_back(i);
  }
  return exponents;
}

inline ByteView ListBytes(const List& list) {
  return {reinterpret_cast<const uint8_t*>(list.data()), 4 * list.size()};
}

inline Bits RandomBits(TestRandom& random, size_t length) {
  Bits bits(length);
  for (uint8_t& bit : bits) bit = random.Below(2);
  return bits;
}

inline List RandomList(TestRandom& random, size_t count, size_t limit) {
  List list;
  for (Bits taken(limit); list.size() < count;) {
    const size_t value = random.Below(limit);
    if (taken[value] == 0) list.push_back(value);
    taken[value] = 1;
  }
  return list;
}

// Random ones, and those with the longest gaps, the shortest, and stops that fall on waypoints.
inline std::vector<List> SparseLists(TestRandom& random, size_t weight, size_t r) {
  List lowest(weight);
  std::iota(lowest.begin(), lowest.end(), 0);
  List highest = lowest;
  for (uint32_t& exponent : highest) exponent = r - 1 - exponent;
  List ends = lowest;
  ends.back() = r - 1;
  List on_waypoints = lowest;
  for (size_t i = 1; i <= 10; ++i) {
    for (size_t k = 0; k < 3; ++k) {
      const size_t rotation = (i + 1) * ((128 << k) - 1);
      on_waypoints[6 * i + 2 * k] = rotation;
      on_waypoints[6 * i + 2 * k + 1] = r - rotation;
    }
  }
  return {RandomList(random, weight, r),
          RandomList(random, weight, r),
          lowest,
          highest,
          ends,
          on_waypoints};
}

// Entry j is the number of exponents e for which `bits` has x^((j + e) mod r), modulo 256.
inline Bits Counters(const List& exponents, const Bits& bits) {
  Bits twice = bits;
  twice.insert(twice.end(), bits.begin(), bits.end());
  Bits counters(bits.size());
  for (const uint32_t exponent : exponents) {
    const uint8_t* __restrict from = twice.data() + exponent;
    uint8_t* __restrict to = counters.data();
    for (size_t j = 0, size = bits.size(); j < size; ++j) to[j] += from[j];
  }
  return counters;
}

inline Bits Product(List exponents, const Bits& bits) {
  for (uint32_t& exponent : exponents) exponent = bits.size() - exponent;
  Bits product = Counters(exponents, bits);
  for (uint8_t& bit : product) bit &= 1;
  return product;
}

inline Bits Sum(Bits a, const Bits& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] ^= b[i];
  return a;
}

// Both stored forms of a sparse polynomial.
struct Sparse {
  Sparse(const List& list, size_t length) : exponents(list), packed(Pack(Dense(list, length))) {}

  SparseView view() const {
    return {ListBytes(exponents),
            {reinterpret_cast<const uint8_t*>(packed.data()), 8 * packed.size()}};
  }

  List exponents;
  Polynomial packed;
};

}  // namespace pqbatch::gf2x::naive
