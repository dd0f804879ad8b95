// Word j of each vector belongs to message j, so one permutation serves a vector of messages.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/simd/kernels/kernels.h"
#include "core/simd/kernels/lanes.h"

namespace pqbatch::simd::PQBATCH_TARGET {
namespace {

constexpr int kRounds = 24;

// FIPS 202, algorithm 5: bit 2^j - 1 of each constant is the next output of an 8-bit LFSR.
constexpr auto kRoundConstants = [] {
  std::array<uint64_t, kRounds> constants{};
  unsigned lfsr = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{lfsr & 1} << ((1 << j) - 1);
      lfsr = (lfsr << 1) ^ ((lfsr >> 7) * 0x171);
    }
  }
  return constants;
}();

// FIPS 202, algorithm 2. The word at (x, y) has index x + 5y.
constexpr auto kRotations = [] {
  std::array<int, 25> rotations{};
  for (int step = 0, x = 1, y = 0; step < 24; ++step) {
    rotations[x + 5 * y] = (step + 1) * (step + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return rotations;
}();

template <typename V>
PQBATCH_INLINE V Rotate(V value, int bits) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  // AVX2 has no rotation, but one shuffle moves whole bytes.
  if constexpr (sizeof(V) == 32) {
    if (bits == 8 || bits == 56) {
      const V bytes = {0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x0706050403020100,
                       0x0f0e0d0c0b0a0908};
      const V order = (bytes << bits) | (bytes >> (64 - bits));
      return V(_mm256_shuffle_epi8(__m256i(value), __m256i(order)));
    }
    if (bits == 1) return (value + value) | (value >> 63);  // More ports add than shift.
  }
#endif
  return bits == 0 ? value : (value << bits) | (value >> (64 - bits));
}

template <typename V>
PQBATCH_INLINE void Round(const V* in, V* out, uint64_t constant) {
  V parity[5];
  V theta[5];
  PQBATCH_UNROLL
  for (int x = 0; x < 5; ++x) {
    parity[x] = Xor3(Xor3(in[x], in[x + 5], in[x + 10]), in[x + 15], in[x + 20]);
  }
  PQBATCH_UNROLL
  for (int x = 0; x < 5; ++x) theta[x] = parity[(x + 4) % 5] ^ Rotate(parity[(x + 1) % 5], 1);
  PQBATCH_UNROLL
  for (int y = 0; y < 5; ++y) {
    V row[5];
    PQBATCH_UNROLL
    for (int x = 0; x < 5; ++x) {
      const int column = (x + 3 * y) % 5;  // Pi takes (column, x) to (x, y).
      row[x] = Rotate(in[column + 5 * x] ^ theta[column], kRotations[column + 5 * x]);
    }
    PQBATCH_UNROLL
    for (int x = 0; x < 5; ++x) {
      out[x + 5 * y] = XorAndNot(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
    }
  }
  out[0] ^= constant;
}

template <typename V>
[[gnu::noinline]] void Permute(V* state) {
  V even[25];
  V odd[25];
  PQBATCH_UNROLL
  for (int i = 0; i < 25; ++i) even[i] = state[i];
  for (int round = 0; round < kRounds; round += 2) {
    Round(even, odd, kRoundConstants[round]);
    Round(odd, even, kRoundConstants[round + 1]);
  }
  PQBATCH_UNROLL
  for (int i = 0; i < 25; ++i) state[i] = even[i];
}

// The word at `offset` in each row.
template <typename V, size_t... kWay>
PQBATCH_INLINE V Gather(const uint8_t* const* rows, size_t offset, std::index_sequence<kWay...>) {
  return V{Load<uint64_t>(rows[kWay] + offset)...};
}

// Hashes rows first .. first + count - 1, where count is at most V's number of words.
template <typename V>
[[gnu::noinline]] void HashGroup(Sponge sponge, Rows in, MutableRows out, size_t first,
                                 size_t count) {
  constexpr size_t kWays = kWordCount<V>;
  constexpr auto kEachWay = std::make_index_sequence<kWays>();
  const uint8_t* rows[kWays];
  for (size_t way = 0; way < kWays; ++way) rows[way] = in[first + std::min(way, count - 1)];

  V state[25] = {};
  size_t word = 0;
  size_t offset = 0;
  for (; offset + 8 <= in.size; offset += 8) {
    state[word] ^= Gather<V>(rows, offset, kEachWay);
    if (++word == sponge.rate / 8) {
      Permute(state);
      word = 0;
    }
  }
  const size_t rest = in.size - offset;
  if (rest > 0 && offset > 0) {
    state[word] ^= Gather<V>(rows, in.size - 8, kEachWay) >> (64 - 8 * rest);
  } else if (rest > 0) {
    uint64_t tails[kWays] = {};
    for (size_t way = 0; way < kWays; ++way) std::memcpy(&tails[way], rows[way], rest);
    state[word] ^= Load<V>(tails);
  }
  state[word] ^= uint64_t{sponge.suffix} << (8 * rest);
  state[sponge.rate / 8 - 1] ^= uint64_t{1} << 63;

  for (offset = 0; offset < out.size; offset += sponge.rate) {
    Permute(state);
    const size_t size = std::min(sponge.rate, out.size - offset);
    for (size_t way = 0; way < count; ++way) {
      const uint8_t* from = reinterpret_cast<const uint8_t*>(state) + 8 * way;
      uint8_t* to = out[first + way] + offset;
      for (size_t i = 0; i < size / 8; ++i, from += sizeof(V), to += 8) std::memcpy(to, from, 8);
      if (size % 8 != 0) std::memcpy(to, from, size % 8);
    }
  }
}

void HashRows(Sponge sponge, Rows in, MutableRows out, size_t count) {
  const StackWiper wiper(160 * sizeof(Words) + 1024);
  for (size_t first = 0; first < count; first += kWordCount<Words>) {
    const size_t group = std::min(count - first, kWordCount<Words>);
    // A narrower permutation is quicker, where it is wide enough.
    if constexpr (kHasTernaryLogic) {
      if (group <= 4) return HashGroup<Words4>(sponge, in, out, first, group);
    } else {
      if (group == 1) return HashGroup<uint64_t>(sponge, in, out, first, group);
    }
    HashGroup<Words>(sponge, in, out, first, group);
  }
}

}  // namespace

const KeccakKernels kKeccakKernels = {.hash_rows = HashRows};

}  // namespace pqbatch::simd::PQBATCH_TARGET
