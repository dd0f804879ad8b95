// Measurements as text.
#pragma once

#include <string>

#include "loadtest/kernels/measure.h"

namespace pqbatch::bench {

// For people: the CPU and the unit, then a table for each scheme.
std::string TablePreamble();
std::string TableHeading(const Measurement& first);
std::string TableRow(const Measurement& measurement);

// For programs: a row for the stage "total", which alone has the peer's figures, and one for each
// real stage.
inline constexpr char kCsvHeading[] =
    "scheme,operation,isa,batch_size,stage,cycles,peer,peer_cycles,ratio\n";
std::string CsvRows(const Measurement& measurement);

}  // namespace pqbatch::bench
