#pragma once

#include <absl/status/status.h>

#include <span>

#include "loadtest/cost/lab.h"

namespace pqbatch::cost {

struct Measurement {
  const char* name;
  absl::Status (*run)(const Lab& lab);  // Prints a table.
};

std::span<const Measurement> AllMeasurements();

}  // namespace pqbatch::cost
