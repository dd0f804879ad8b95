#pragma once

#include <prometheus/client_metric.h>
#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>

#include <string>
#include <utility>
#include <vector>

namespace pqbatch {

// Collects the values of one scrape.
class Scrape {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  // A name that ends in _total is a counter's; any other is a gauge's.
  void Add(const std::string& name, const char* help, double value, Labels labels = {});
  void Add(const prometheus::Collectable& registry);

  // The process's CPU time, memory and descriptors, and what jemalloc holds.
  void AddProcess();

  std::vector<prometheus::MetricFamily> Finish() && { return std::move(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace pqbatch
