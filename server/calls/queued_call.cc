#include "server/calls/queued_call.h"

#include <functional>

namespace pqbatch {

QueuedCall::~QueuedCall() {
  if (holds_room_) backend().batcher->Release(*this);
}

void QueuedCall::Cancel() { backend().batcher->Cancel(*this); }

absl::Status QueuedCall::Submit() {
  if (owned_parts_.empty()) {
    Complete();
    return absl::OkStatus();
  }
  size_t item_count = 0;
  for (const auto& part : owned_parts_) {
    part->Seal();
    parts.push_back(part.get());
    item_count += part->items;
  }
  parts.front()->bytes += request_.bytes;
  caller = std::hash<std::string_view>()(context_.caller.identity());
  deadline = context_.deadline;
  if (absl::Status refusal = backend().batcher->Admit(*this); !refusal.ok()) {
    backend().metrics->CountDropped(DropReason::kQueueFull, item_count);
    return refusal;
  }
  holds_room_ = true;
  for (const auto& part : owned_parts_) part->Load();
  return absl::OkStatus();
}

void QueuedCall::Done(batching::Outcome outcome, size_t dropped_items) {
  if (outcome == batching::Outcome::kCompleted) return Complete();
  const absl::Status status = Abandoned();
  const DropReason reason =
      absl::IsCancelled(status) ? DropReason::kCancelled : DropReason::kExpired;
  backend().metrics->CountDropped(reason, dropped_items);
  Answer(status);
}

}  // namespace pqbatch
