#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

inline std::vector<const Scheme*> QcMdpcSchemes() { return {}; }

}  // namespace pqbatch
