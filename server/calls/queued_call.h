// A call whose work runs on the batcher's workers.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/status/status.h>

#include <memory>
#include <utility>

#include "server/batching/job.h"
#include "server/calls/call.h"

namespace pqbatch {

// With the address of a key or a scheme, it makes a batching::LaneId.
enum LaneKind { kStoredKeyLane, kEphemeralKeyLane, kPublicKeyLane };

class CallPart : public batching::Part {
 public:
  // Called when the part has all of its items, and `bytes` is about to be read.
  virtual void Seal() {}

  // Called once the call is admitted. Gets what the part needs, such as its prepared key, and then
  // passes it to Batcher::Start, even if that failed.
  virtual void Load() = 0;
};

class QueuedCall : public Call, private batching::Job {
 public:
  using Call::Call;
  ~QueuedCall() override;

  void Cancel() override;

 protected:
  template <typename Part, typename... Args>
  Part& AddPart(Args&&... args) {
    auto part = std::make_unique<Part>(std::forward<Args>(args)...);
    Part& added = *part;
    owned_parts_.push_back(std::move(part));
    return added;
  }

  // Queues the parts, or returns RESOURCE_EXHAUSTED.
  absl::Status Submit();

  // Answers the call. Every item has run; there may have been none.
  virtual void Complete() = 0;

 private:
  void Done(batching::Outcome outcome, size_t dropped_items) override;

  absl::InlinedVector<std::unique_ptr<CallPart>, 1> owned_parts_;
  bool holds_room_ = false;
};

}  // namespace pqbatch
