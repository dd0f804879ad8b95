#pragma once

#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch {

// bikel1, bikel3, bikel5 and qcbits32749.
std::vector<const Scheme*> QcMdpcSchemes();

}  // namespace pqbatch
