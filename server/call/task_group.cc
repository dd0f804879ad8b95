#include "server/call/task_group.h"

#include <utility>

#include "server/call/primitives.h"

namespace pqbatch {

TaskGroup::TaskGroup(const CallScope& scope, const Task& first)
    : scope(scope), primitive(first.primitive), scheme(first.scheme), key(first.key) {
  part.tasks = this;
  part.queue = QueueOf(first);
  part.width = WidthOf(first, scope.backend);
  part.quick = IsQuickAlone(first);
  part.bytes = sizeof *this;
}

void TaskGroup::FetchKey(batching::CallerId caller) {
  if (output_bytes > 0) {
    uint8_t* next = outputs.emplace(output_bytes).data();
    for (Task* task : tasks) {
      task->outputs = std::exchange(next, next + task->output_bytes + task->exported_bytes);
    }
  }
  Backend& backend = scope.backend;
  if (primitive == Primitive::kFreshKeys) {
    ticket = backend.key_pools->Order(*scheme, tasks.front()->count, caller, [this](auto keys) {
      fresh_keys = std::move(keys);
      scope.backend.batcher->Start(part);
    });
    return;
  }
  const auto form = primitive == Primitive::kDecapsulate ? KeyCache::kPrepared : KeyCache::kPublic;
  if (key != nullptr) stored = backend.key_cache->Find(*key, form);
  if (key == nullptr || stored != nullptr) return backend.batcher->Start(part);
  ticket = backend.key_cache->Get(scope.keys.Share(*key), form, caller, [this](auto value) {
    if (value.ok()) {
      stored = *std::move(value);
    } else {
      failure = value.status();
      for (Task* task : tasks) task->error = failure;
    }
    scope.backend.batcher->Start(part);
  });
}

void TaskGroup::StopWaiting() {
  if (ticket == 0) return;
  Backend& backend = scope.backend;
  const bool waited = primitive == Primitive::kFreshKeys ? backend.key_pools->Withdraw(ticket)
                                                         : backend.key_cache->Withdraw(ticket);
  if (waited) backend.batcher->Start(part);
}

void TaskGroup::Clear() {
  tasks.clear();
  outputs.reset();
  stored.reset();
  fresh_keys = std::vector<FreshKey>();
}

}  // namespace pqbatch
