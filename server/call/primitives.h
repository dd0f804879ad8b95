// The functions that run batches on the workers, one for each Primitive.
#pragma once

#include <cstddef>

#include "server/batching/job.h"
#include "server/call/backend.h"
#include "server/operations/operation.h"

namespace pqbatch {

// Where a planned task waits, and how many items that queue's batches hold.
batching::QueueId QueueOf(const Task& task);
size_t WidthOf(const Task& task, const Backend& backend);

// Whether the task's primitive takes about as long as waking a thread.
bool IsQuickAlone(const Task& task);

}  // namespace pqbatch
