#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace pqbatch::batching {

// The CPUs that this process may use: the lesser of its affinity and its cgroup quota.
size_t UsableCpus();

// The tightest CPU quota, rounded up, of the process's cgroup and its ancestors, in either cgroup
// version. `root` stands for "/".
std::optional<size_t> CgroupCpus(const std::string& root);

}  // namespace pqbatch::batching
