// A message to its plaintext. Messages share batches with ciphertexts under the same key.
#include "core/base/status.h"
#include "server/operations/opening.h"
#include "server/operations/operation.h"

namespace pqbatch {
namespace {

absl::Status Plan(const Request& request, KeyAccess& keys, Task& task) {
  ASSIGN_OR_RETURN(task.output_bytes, PlanOpening(request, keys, task));
  return absl::OkStatus();
}

void Finish(const Request& request, KeyAccess& /*keys*/, const Result& result, Tasks tasks) {
  PerItem<Opening> openings = OpeningsOf(request, result, tasks);
  for (size_t i = 0; i < tasks.size(); ++i) {
    openings[i].plaintext = tasks[i]->output();
    openings[i].exported = tasks[i]->exported();
  }
  Open(request, result, tasks, openings);
}

}  // namespace

const Operation kDecrypt{
    .name = "decrypt", .counted = true, .check = CheckOpening, .plan = Plan, .finish = Finish};

}  // namespace pqbatch
