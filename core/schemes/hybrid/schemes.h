#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

inline std::vector<const Scheme*> HybridSchemes(const std::vector<const Scheme*>& /*first*/) {
  return {};
}

}  // namespace pqbatch
