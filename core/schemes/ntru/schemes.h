// NTRU and Streamlined NTRU Prime, as of round 3.
#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

std::vector<const Scheme*> NtruSchemes();
std::vector<const Scheme*> NtruPrimeSchemes();

}  // namespace pqbatch
