// ML-KEM. A private key is the 64-byte seed d || z, or FIPS 203's expanded decapsulation key.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// mlkem512, mlkem768 and mlkem1024.
std::vector<const Scheme*> MlKemSchemes();

}  // namespace pqbatch
