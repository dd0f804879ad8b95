// The key under which key files are encrypted at rest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/aead.h"
#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch {

class WrappingKey {
 public:
  static constexpr size_t kBytes = 32;
  using Id = std::array<uint8_t, 16>;

  // `secret` has kBytes random bytes.
  explicit WrappingKey(ByteView secret);

  // Public. Key files hold it, so that a wrong wrapping key can be told from a damaged file.
  const Id& id() const { return id_; }

  // The cipher key of the one file that has this random salt.
  OneTimeKey FileKey(ByteView salt) const;

 private:
  LockedBytes secret_;
  Id id_;
};

}  // namespace pqbatch
