// HQC 5.1. A private key is the 32-byte seed. HQC's versions share sizes and differ in their
// secrets, so the version is in the name.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// hqc1v5.1, hqc3v5.1 and hqc5v5.1.
std::vector<const Scheme*> HqcSchemes();

}  // namespace pqbatch
