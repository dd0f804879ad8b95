// Keeps the state of descriptors 0, 1 and 2, which the parent process chooses, from doing harm.
#pragma once

#include <cstdint>

namespace pqbatch {

// Gives each of the three that is closed a stand-in that can be neither read nor written, so that
// no file takes its number. Call it first of all. Returns false if it cannot.
bool ReserveStandardDescriptors();

// From now on, no reader or disk holds up a write to `stderr` or std::cerr, whether the log's or a
// library's: lines are buffered, and past that dropped and counted. Call it once, before any other
// thread starts, and call FlushStandardError before the process ends.
void BufferStandardError();

// Waits for buffered lines for at most 0.2 s.
void FlushStandardError();

uint64_t DroppedStandardErrorLines();

}  // namespace pqbatch
