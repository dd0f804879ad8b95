// The Prometheus metrics that are counted as things happen. docs/operations.md lists them.
#pragma once

#include <absl/status/status.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>

#include "core/schemes/scheme.h"
#include "server/metrics/labels.h"
#include "server/metrics/scrape.h"

namespace pqbatch {

// Thread-safe. An update allocates nothing once its series exists.
class Metrics {
 public:
  using Duration = std::chrono::nanoseconds;

  explicit Metrics(std::span<const Scheme* const> schemes);
  ~Metrics();

  void CountOperations(Work work, const Scheme& scheme, size_t items);
  void CountDropped(DropReason reason, size_t items);
  void CountCall(Method method, absl::StatusCode code);
  void CountStreamMessage(absl::StatusCode code);
  // Of a call, or of one message of a stream.
  void ObserveRequest(Method method, Duration duration);
  void ObserveDecapsulation(size_t items, Duration duration);
  // One turn of a worker, and how long each call in it had waited.
  void ObserveTurn(Duration busy, std::span<const Duration> waits);

  void Report(Scrape& scrape) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace pqbatch
