// Traces x86-64 machine code as it runs, libraries included.
//
// Each basic block is copied when it is first reached, with probes before the instructions whose
// timing depends on data. A probe folds a value into a checksum of its own: the way that a branch
// goes, an address, the mask or count of a memory access, or an operand of a division. The copy
// runs on the real CPU.
#pragma once

#include <functional>

#include "tests/constant_time/replay.h"

namespace pqbatch::checks {

// Runs `operation`, which starts no thread and throws nothing, and reports every probe made so far
// in this process. Aborts on an instruction that it cannot judge. Takes SIGTRAP.
void Trace(const std::function<void()>& operation, void (*report)(const Observation&));

}  // namespace pqbatch::checks
