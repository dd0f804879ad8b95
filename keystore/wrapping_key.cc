#include "keystore/wrapping_key.h"

#include <utility>

#include "core/base/constant_time.h"
#include "core/base/hash.h"

namespace pqbatch {

WrappingKey::WrappingKey(ByteView secret) : secret_(secret.begin(), secret.end()), id_() {
  Shake256({AsBytes("pqbatch wrapping key id 1"), secret_}, id_);
  Declassify(id_.data(), id_.size());  // A hash of 256 random bits reveals none of them.
}

OneTimeKey WrappingKey::FileKey(ByteView salt) const {
  SecretBytes key(kChaChaKeyBytes);
  Shake256({AsBytes("pqbatch key file 1"), secret_, salt}, key);
  return OneTimeKey(std::move(key));
}

}  // namespace pqbatch
