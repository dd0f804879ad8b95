// The HTTP server of /metrics.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>

#include "server/metrics/scrape.h"
#include "server/rpc/address.h"

namespace pqbatch {

// One thread serves all connections and waits for none. A connection gets one answer, and the
// oldest is closed to make room for a new one, so they hold at most 16 descriptors.
class MetricsEndpoint {
 public:
  // `address` is an IP address. Each scrape calls `fill`, on the endpoint's thread.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const Address& address,
                                                                std::function<void(Scrape&)> fill);
  // Closes every connection, and waits only for a `fill` in progress.
  ~MetricsEndpoint();

  Address address() const;

 private:
  struct State;

  MetricsEndpoint();

  std::unique_ptr<State> state_;
};

}  // namespace pqbatch
