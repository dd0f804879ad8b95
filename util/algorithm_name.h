// What to call a key's algorithm in an error.
#pragma once

#include <string>

namespace pqbatch {

// From an identifier in dotted form, such as "ML-DSA-65 (2.16.840.1.101.3.4.3.18)". An identifier
// that has no name here stands alone.
std::string AlgorithmName(const std::string& oid);

}  // namespace pqbatch
