// Answers that other libraries gave, for tests.
#pragma once

#include <string>

#include "core/base/bytes.h"

namespace pqbatch::mlkem {

// The value of the line "NAME HEX" in the files of core/math/mlkem/testdata. Throws if there is
// none.
Bytes KnownAnswer(const std::string& name);

}  // namespace pqbatch::mlkem
