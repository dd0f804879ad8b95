// Which of a name's version numbers have been given out. A number counts if it has a file, even a
// damaged one, or if the state speaks of it. Both functions need a state that could be read.
#pragma once

#include <cstdint>
#include <vector>

#include "keystore/key_history.h"
#include "keystore/name_state.h"

namespace pqbatch {

// The highest such number, or 0.
uint32_t LastVersion(const NameFiles& files);

// The numbers from 1 to `last` that have no file, and are neither destroyed nor reserved.
std::vector<VersionRange> UnaccountedVersions(const NameFiles& files, uint32_t last);

}  // namespace pqbatch
