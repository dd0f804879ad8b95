// Small helpers for every test.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "core/base/bytes.h"
#include "core/simd/isa.h"

namespace pqbatch {

std::string Hex(ByteView bytes);
Bytes FromHex(const std::string& hex);

// The same sequence for the same seed, on every platform.
class TestRandom {
 public:
  explicit TestRandom(uint64_t seed) : engine_(seed) {}

  size_t Below(size_t limit) { return engine_() % limit; }
  Bytes NextBytes(size_t size);

 private:
  std::mt19937_64 engine_;
};

}  // namespace pqbatch
