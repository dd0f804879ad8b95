#pragma once

namespace pqbatch {

inline constexpr char kVersion[] = "0.1.0";

}  // namespace pqbatch
