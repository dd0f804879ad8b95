#include "server/metrics/scrape.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <fstream>

#include "util/files.h"

// Null in a build that has the system's allocator.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                     void* new_value, size_t new_size);

namespace pqbatch {
namespace {

const time_t kStartTime = time(nullptr);

void AddJemalloc(Scrape& scrape) {
  if (mallctl == nullptr) return;
  uint64_t epoch = 1;  // Writing it refreshes the statistics.
  mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
  for (const std::string kind : {"allocated", "active", "resident", "mapped"}) {
    size_t bytes = 0;
    size_t size = sizeof bytes;
    if (mallctl(("stats." + kind).c_str(), &bytes, &size, nullptr, 0) != 0) continue;
    scrape.Add("pqbatch_jemalloc_bytes", "Memory as jemalloc counts it.", bytes, {{"kind", kind}});
  }
}

}  // namespace

void Scrape::Add(const std::string& name, const char* help, double value, Labels labels) {
  using prometheus::MetricType;
  auto family = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
  if (family == families_.end()) {
    const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
    family = families_.insert(family, {name, help, type, {}});
  }
  prometheus::ClientMetric& metric = family->metric.emplace_back();
  metric.label = std::move(labels);
  metric.counter.value = metric.gauge.value = value;
}

void Scrape::Add(const prometheus::Collectable& registry) {
  for (auto& family : registry.Collect()) families_.push_back(std::move(family));
}

void Scrape::AddProcess() {
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  Add("process_cpu_seconds_total", "User and system CPU time.", cpu.tv_sec + cpu.tv_nsec * 1e-9);
  Add("process_start_time_seconds", "When the process started, in Unix time.", kStartTime);

  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    Add("process_resident_memory_bytes", "Resident memory.", resident_pages * getpagesize());
  }
  if (const auto open = ListDirectory("/proc/self/fd"); open.ok()) {
    Add("process_open_fds", "Open file descriptors.", open->size());
  }
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    Add("process_max_fds", "The limit on open file descriptors.", limit.rlim_cur);
  }
  AddJemalloc(*this);
}

}  // namespace pqbatch
