#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch {

// An encoded response, in memory that is wiped when it is freed.
class Reply {
 public:
  Reply() = default;
  explicit Reply(size_t size)
      : data_(size == 0 ? nullptr : AllocateSecret(size, Residence::kSwappable)), size_(size) {}
  Reply(Reply&& other) noexcept { *this = std::move(other); }
  Reply& operator=(Reply&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Reply() { Free(data_, size_); }

  uint8_t* data() const { return static_cast<uint8_t*>(data_); }
  size_t size() const { return size_; }

  // Gives the memory to the transport, which calls Free once it is sent.
  MutableByteView Release() && {
    return {static_cast<uint8_t*>(std::exchange(data_, nullptr)), std::exchange(size_, 0)};
  }
  static void Free(void* data, size_t size) {
    if (data != nullptr) FreeSecret(data, size, Residence::kSwappable);
  }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace pqbatch
