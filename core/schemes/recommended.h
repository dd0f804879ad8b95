// The order in which users are shown the schemes.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// Those whose standing starts with "Recommended" come first. The order is otherwise kept.
inline std::vector<const Scheme*> RecommendedFirst(const std::vector<const Scheme*>& schemes) {
  std::vector<const Scheme*> ordered;
  for (const bool recommended : {true, false}) {
    for (const Scheme* scheme : schemes) {
      if (scheme->info().standing.starts_with("Recommended") == recommended)
        ordered.push_back(scheme);
    }
  }
  return ordered;
}

}  // namespace pqbatch
