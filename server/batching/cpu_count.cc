#include "server/batching/cpu_count.h"

#include <absl/strings/str_split.h>
#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <thread>
#include <vector>

namespace pqbatch::batching {
namespace {

// No limit is written as "max" in version 2, and as -1 in version 1.
std::optional<size_t> QuotaIn(const std::string& directory) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota + period - 1) / period;
}

}  // namespace

std::optional<size_t> CgroupCpus(const std::string& root) {
  std::optional<size_t> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    std::string directory = root + "/sys/fs/cgroup/" + fields[1];
    for (const absl::string_view step : absl::StrSplit(fields[2], '/')) {
      directory.append("/").append(step.data(), step.size());
      if (const auto quota = QuotaIn(directory)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

size_t UsableCpus() {
  cpu_set_t allowed;
  const size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : std::max(1U, std::thread::hardware_concurrency());
  return std::min(cpus, CgroupCpus("").value_or(cpus));
}

}  // namespace pqbatch::batching
