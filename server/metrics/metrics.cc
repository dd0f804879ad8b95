#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <unordered_map>
#include <utility>

namespace pqbatch {
namespace {

using absl::StatusCode;
using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;
using Buckets = Histogram::BucketBoundaries;

constexpr std::array kDropReasonNames = {"cancelled", "expired", "queue_full"};

// The codes that the server gives. Their counts start at zero, so that a rate sees the first error.
constexpr StatusCode kExpectedCodes[] = {StatusCode::kOk,
                                         StatusCode::kCancelled,
                                         StatusCode::kInvalidArgument,
                                         StatusCode::kDeadlineExceeded,
                                         StatusCode::kNotFound,
                                         StatusCode::kPermissionDenied,
                                         StatusCode::kResourceExhausted,
                                         StatusCode::kFailedPrecondition,
                                         StatusCode::kUnavailable,
                                         StatusCode::kDataLoss,
                                         StatusCode::kUnauthenticated};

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

using ByCode = std::array<Lazy<Counter>, static_cast<int>(StatusCode::kUnauthenticated) + 1>;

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
  Histogram& queue_wait = Histograms("pqbatch_queue_wait_seconds",
                                     "Time in the queue, for each call and key in each batch.")
                              .Add({}, TimeBuckets());

  std::vector<std::string> operation_names;  // kKeygen is the last.
  std::unordered_map<const Scheme*, std::vector<Lazy<Counter>>> by_scheme;
  struct MethodSeries {
    std::string name;
    Histogram* duration;
    ByCode calls;
  };
  std::deque<MethodSeries> methods;
  ByCode messages_by_code;
  std::array<Counter*, kDropReasonNames.size()> drops_by_reason;

  Counter& Operations(size_t operation, const Scheme& scheme) {
    return by_scheme.at(&scheme).at(operation).Get([&] {
      return &operations.Add(
          {{"operation", operation_names[operation]}, {"scheme", scheme.name()}});
    });
  }
  Counter& Calls(MethodSeries& method, StatusCode code) {
    return method.calls[static_cast<int>(code)].Get(
        [&] { return &calls.Add({{"method", method.name}, {"code", StatusCodeToString(code)}}); });
  }
  Counter& Messages(StatusCode code) {
    return messages_by_code[static_cast<int>(code)].Get(
        [&] { return &messages.Add({{"code", StatusCodeToString(code)}}); });
  }
};

Metrics::Metrics(std::vector<std::string> methods, std::vector<std::string> operations,
                 std::span<const Scheme* const> schemes)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.operation_names = std::move(operations);
  state.operation_names.emplace_back(kKeygen);
  for (const Scheme* scheme : schemes) {
    state.by_scheme.try_emplace(scheme, state.operation_names.size());
  }
  for (std::string& name : methods) {
    State::MethodSeries& method = state.methods.emplace_back();
    method.duration = &state.requests.Add({{"method", name}}, TimeBuckets());
    method.name = std::move(name);
    for (const StatusCode code : kExpectedCodes) state.Calls(method, code);
  }
  for (const StatusCode code : kExpectedCodes) state.Messages(code);
  for (size_t i = 0; i < kDropReasonNames.size(); ++i) {
    state.drops_by_reason[i] = &state.drops.Add({{"reason", kDropReasonNames[i]}});
  }
}

Metrics::~Metrics() = default;

void Metrics::ExpectOperations(const Scheme& scheme) {
  for (size_t i = 0; i + 1 < state_->operation_names.size(); ++i) state_->Operations(i, scheme);
}

void Metrics::CountOperations(std::string_view operation, const Scheme& scheme, size_t items) {
  const auto& names = state_->operation_names;
  state_->Operations(std::ranges::find(names, operation) - names.begin(), scheme).Increment(items);
}

void Metrics::CountDropped(DropReason reason, size_t items) {
  state_->drops_by_reason[static_cast<int>(reason)]->Increment(items);
}

void Metrics::CountCall(size_t method, StatusCode code) {
  state_->Calls(state_->methods[method], code).Increment();
}

void Metrics::CountStreamMessage(StatusCode code) { state_->Messages(code).Increment(); }

void Metrics::ObserveRequest(size_t method, Duration duration) {
  state_->methods[method].duration->Observe(Seconds(duration));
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
