// Two lattice schemes that NIST passed over for ML-KEM, for compatibility and study.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

std::vector<const Scheme*> SaberSchemes();    // Round 3.
std::vector<const Scheme*> NewHopeSchemes();  // Version 1.1.

}  // namespace pqbatch
