#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

inline std::vector<const Scheme*> ClassicMcElieceSchemes() { return {}; }
inline std::vector<const Scheme*> McBitsSchemes() { return {}; }
inline std::vector<const Scheme*> NtsKemSchemes() { return {}; }

}  // namespace pqbatch
