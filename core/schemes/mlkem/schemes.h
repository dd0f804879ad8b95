#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

inline std::vector<const Scheme*> MlKemSchemes() { return {}; }

}  // namespace pqbatch
