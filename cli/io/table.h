// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace pqbatch::cli {

// One line per row, with two spaces between columns and none at the end.
std::string FormatTable(const std::vector<std::vector<std::string>>& rows);

}  // namespace pqbatch::cli
