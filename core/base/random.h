// Secret random bytes from the operating system. Thread-safe.
#pragma once

#include <cstddef>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch {

void FillRandom(MutableByteView out);
SecretBytes RandomSecret(size_t size);

}  // namespace pqbatch
