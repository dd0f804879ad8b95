#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch {

// Working memory, which is wiped, for `size` bytes of each of `count` items.
class ByteColumn {
 public:
  ByteColumn(size_t count, size_t size) : memory_(count * size), size_(size) {}

  uint8_t* operator[](size_t item) const { return memory_.data() + item * size_; }
  // The same part of every item.
  Rows Read(size_t offset, size_t size) const { return {memory_.data() + offset, size_, size}; }
  MutableRows Write(size_t offset, size_t size) const {
    return {memory_.data() + offset, size_, size};
  }

 private:
  Scratch<uint8_t> memory_;
  size_t size_;
};

}  // namespace pqbatch
