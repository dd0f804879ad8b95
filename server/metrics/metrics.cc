#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <atomic>
#include <unordered_map>

namespace pqbatch {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;
using Buckets = Histogram::BucketBoundaries;

Buckets SizeBuckets() { return {1, 2, 4, 8, 16, 32, 64, 128, 192, 255, 256}; }

Buckets TimeBuckets() {
  return {25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 0.001, 0.0025, 0.005, 0.01,
          0.025, 0.05,  0.1,    0.25,   0.5,    1,     2.5,    5,     10};
}

double Seconds(Metrics::Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// A series that is made on first use, after which finding it takes no lock.
template <typename Series>
class Lazy {
 public:
  template <typename Make>
  Series& Get(Make make) {
    Series* series = series_.load(std::memory_order_acquire);
    // Racing threads all get the same series from its family.
    if (series == nullptr) series_.store(series = make(), std::memory_order_release);
    return *series;
  }

 private:
  std::atomic<Series*> series_ = nullptr;
};

}  // namespace

struct Metrics::State {
  Family<Counter>& Counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }
  Family<Histogram>& Histograms(const char* name, const char* help) const {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry);
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();

  Family<Counter>& operations = Counters("pqbatch_operations_total", "Items done.");
  Family<Counter>& calls = Counters("pqbatch_requests_total", "Calls ended. A stream is one call.");
  Family<Counter>& messages =
      Counters("pqbatch_stream_messages_total", "Requests of streams answered.");
  Family<Counter>& drops =
      Counters("pqbatch_dropped_items_total", "Items refused or dropped before they ran.");
  Family<Histogram>& requests =
      Histograms("pqbatch_request_duration_seconds",
                 "From a call's or a stream message's arrival to its answer.");
  Counter& busy =
      Counters("pqbatch_worker_busy_seconds_total", "Time that workers spent working.").Add({});
  Histogram& batch_size =
      Histograms("pqbatch_batch_size", "Ciphertexts in a batch.").Add({}, SizeBuckets());
  Histogram& batch_duration =
      Histograms("pqbatch_batch_duration_seconds", "Time to decapsulate a batch.")
          .Add({}, TimeBuckets());
  Histogram& queue_wait =
      Histograms("pqbatch_queue_wait_seconds", "Time in the queue, for each call in each batch.")
          .Add({}, TimeBuckets());

  using ByCode = std::array<Lazy<Counter>, kCodeNames.size()>;
  std::unordered_map<const Scheme*, std::array<Lazy<Counter>, kWorkNames.size()>> by_scheme;
  std::array<ByCode, kMethodNames.size()> calls_by_method;
  ByCode messages_by_code;
  std::array<Lazy<Histogram>, kMethodNames.size()> requests_by_method;
  std::array<Counter*, kDropReasonNames.size()> drops_by_reason;
};

Metrics::Metrics(std::span<const Scheme* const> schemes) : state_(std::make_unique<State>()) {
  for (const Scheme* scheme : schemes) state_->by_scheme.try_emplace(scheme);
  for (size_t i = 0; i < kDropReasonNames.size(); ++i) {
    state_->drops_by_reason[i] = &state_->drops.Add({{"reason", kDropReasonNames[i]}});
  }
}

Metrics::~Metrics() = default;

void Metrics::CountOperations(Work work, const Scheme& scheme, size_t items) {
  if (items == 0) return;
  const int index = static_cast<int>(work);
  const auto make = [&] {
    return &state_->operations.Add({{"operation", kWorkNames[index]}, {"scheme", scheme.name()}});
  };
  state_->by_scheme.at(&scheme)[index].Get(make).Increment(items);
}

void Metrics::CountDropped(DropReason reason, size_t items) {
  state_->drops_by_reason[static_cast<int>(reason)]->Increment(items);
}

void Metrics::CountCall(Method method, absl::StatusCode code) {
  const auto make = [&] {
    return &state_->calls.Add({{"method", MethodName(method)}, {"code", CodeName(code)}});
  };
  state_->calls_by_method[static_cast<int>(method)][static_cast<int>(code)].Get(make).Increment();
}

void Metrics::CountStreamMessage(absl::StatusCode code) {
  const auto make = [&] { return &state_->messages.Add({{"code", CodeName(code)}}); };
  state_->messages_by_code[static_cast<int>(code)].Get(make).Increment();
}

void Metrics::ObserveRequest(Method method, Duration duration) {
  const auto make = [&] {
    return &state_->requests.Add({{"method", MethodName(method)}}, TimeBuckets());
  };
  state_->requests_by_method[static_cast<int>(method)].Get(make).Observe(Seconds(duration));
}

void Metrics::ObserveDecapsulation(size_t items, Duration duration) {
  state_->batch_size.Observe(items);
  state_->batch_duration.Observe(Seconds(duration));
}

void Metrics::ObserveTurn(Duration busy, std::span<const Duration> waits) {
  state_->busy.Increment(Seconds(busy));
  for (const Duration wait : waits) state_->queue_wait.Observe(Seconds(wait));
}

void Metrics::Report(Scrape& scrape) const { scrape.Add(*state_->registry); }

}  // namespace pqbatch
