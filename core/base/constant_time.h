// Decisions about secrets, made with masks in place of branches. A mask is all ones or all zeros.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"

namespace pqbatch {

// Tell a constant-time checker that memory is secret, or is no longer. They do nothing unless the
// checker links its own definitions, so it checks the very object code that ships. Every call of
// Declassify has a comment that says why the value is public.
void Classify(const void* data, size_t size);
void Declassify(const void* data, size_t size);

template <std::integral T>
T Declassified(T value) {
  Declassify(&value, sizeof value);
  return value;
}

// Hides a value from the optimiser, which would otherwise turn masks back into branches.
template <std::integral T>
[[gnu::always_inline]] inline T ValueBarrier(T value) {
  asm("" : "+r"(value));
  return value;
}

// All ones if the lowest bit is set.
[[gnu::always_inline]] inline uint64_t MaskFromBit(uint64_t bit) {
  return ValueBarrier(0 - (ValueBarrier(bit) & 1));
}

[[gnu::always_inline]] inline uint64_t MaskIfZero(uint64_t value) {
  return MaskFromBit((~value & (value - 1)) >> 63);
}

[[gnu::always_inline]] inline uint64_t MaskIfEqual(uint64_t a, uint64_t b) {
  return MaskIfZero(a ^ b);
}

// Requires a and b to be under 2^63.
[[gnu::always_inline]] inline uint64_t MaskIfLess(uint64_t a, uint64_t b) {
  return MaskFromBit((a - b) >> 63);
}

template <std::integral T>
[[gnu::always_inline]] inline T Select(uint64_t mask, T if_set, T if_clear) {
  return static_cast<T>(if_clear ^ (static_cast<T>(mask) & (if_set ^ if_clear)));
}

// These require equal sizes, which are public.
uint64_t MaskIfBytesEqual(ByteView a, ByteView b);
void CopyIf(uint64_t mask, ByteView from, MutableByteView to);
void XorIf(uint64_t mask, ByteView from, MutableByteView to);

}  // namespace pqbatch
