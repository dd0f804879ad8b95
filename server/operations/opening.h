// The steps of opening a request's messages, for the operations that decrypt and rewrap.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <span>

#include "core/envelopes/envelope.h"
#include "server/operations/operation.h"

namespace pqbatch {

// Finds the faults of the key and of `hpke`, which fail all of the messages.
absl::Status CheckOpening(const Request& request, KeyAccess& keys);

// Plans to decapsulate the task's message, and returns the size of its plaintext.
absl::StatusOr<size_t> PlanOpening(const Request& request, KeyAccess& keys, Task& task);

// Each task's message and secret. The caller adds the room for what Open writes.
PerItem<Opening> OpeningsOf(const Request& request, const Result& result, Tasks tasks);

// Gives each task whose message does not authenticate its error.
void Open(const Request& request, const Result& result, Tasks tasks, std::span<Opening> openings);

}  // namespace pqbatch
