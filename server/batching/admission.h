// Bounds the work that the server holds, and each caller's and each lane's share of it.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include "server/batching/job.h"

namespace pqbatch::batching {

struct Load {
  size_t items = 0;
  size_t bytes = 0;
};

// A caller may fill half of the capacity in one lane. A caller in all lanes, or all callers in one
// lane, may fill three quarters. A share that is empty takes any one job that the capacity has room
// for. Not thread-safe.
class Admission {
 public:
  explicit Admission(Load capacity) : capacity_(capacity) {}

  // Charges all of the job, or none of it and returns RESOURCE_EXHAUSTED.
  absl::Status Charge(const Job& job);
  void Refund(uint64_t caller, LaneId lane, Load load);

  Load total() const { return total_; }

 private:
  absl::Status Check(const Job& job) const;

  Load capacity_;
  Load total_;
  // Only shares that are not empty.
  std::map<uint64_t, Load> callers_;
  std::map<LaneId, Load> lanes_;
  std::map<std::pair<uint64_t, LaneId>, Load> callers_in_lanes_;
};

}  // namespace pqbatch::batching
