#include "loadtest/cost/comparisons.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "pqbatch/v1/kem.pb.h"
#include "server/call/messages.h"

namespace pqbatch::cost {
namespace {

constexpr char kScheme[] = "mceliece348864f";

struct Case {
  const char* name;
  std::vector<std::string> flags;
  size_t items;
  std::function<absl::Status(const Client&)> load;
};

Case Calls(const char* name, const Exchange& exchange, size_t items_each, size_t count,
           size_t at_once, std::vector<std::string> flags = {}) {
  return {name, std::move(flags), count * items_each,
          [=](const Client& client) { return client.Call({&exchange, 1}, count, at_once); }};
}

// Runs them in the order A, B, B, A, so that the machine's drift cancels.
Trial Ratio(const Trial& a, const Trial& b) {
  return [=]() -> absl::StatusOr<double> {
    ASSIGN_OR_RETURN(const double first_a, a());
    ASSIGN_OR_RETURN(const double first_b, b());
    ASSIGN_OR_RETURN(const double second_b, b());
    ASSIGN_OR_RETURN(const double second_a, a());
    return (first_a + second_a) / (first_b + second_b);
  };
}

std::vector<Case> CasesFor(const Workload& workload) {
  constexpr size_t kCalls = 8 * kBatchWidth;
  constexpr size_t kAtOnce = 2 * kBatchWidth;
  const std::string& id = workload.key_ids[0];
  const size_t keys = workload.key_ids.size();
  const Exchange unary = UnaryExchange(id, workload.sent[0]);
  const Exchange message = StreamExchange(id, workload.sent[0]);
  const Exchange spread = SpreadExchange(workload.key_ids, std::span(workload.sent).first(keys));
  return {
      Calls("BatchDecapsulate of 256", BatchExchange(id, workload.sent), kBatchWidth, 48, 8),
      Calls("BatchDecapsulate, a key each", spread, keys, 16, 1),
      Calls("Decapsulate, 512 at a time", unary, 1, kCalls, kAtOnce),
      Calls("Decapsulate, one at a time", unary, 1, 400, 1),
      {"StreamDecapsulate, one item each",
       {},
       4 * kCalls,
       [=](const Client& client) { return client.Stream(message, 4 * kCalls, kAtOnce); }},
      Calls("Encapsulate", EncapsulateExchange(id), 1, 400, 16),
      Calls("GenerateEphemeralKeys of 128", KeysExchange("bikel1", 128), 128, 4, 2,
            {"--ephemeral_pool_size", "0", "--ephemeral_key_ttl", "1us"}),
  };
}

}  // namespace

absl::Status BesideBaseline(const Lab& lab) {
  if (lab.baseline.empty()) {
    absl::PrintF("Give --baseline BINARY to compare each kind of call with another build.\n");
    return absl::OkStatus();
  }
  Lab before = lab;
  before.pqbatch = lab.baseline;  // It makes the keys, since a later release reads what it wrote.
  ASSIGN_OR_RETURN(const Workload workload, before.MakeWorkload(kScheme, 64));
  absl::PrintF("%s: our CPU time for an item, as a share of the baseline's\n", kScheme);
  for (const Case& each : CasesFor(workload)) {
    ASSIGN_OR_RETURN(const Target theirs, before.Serve(workload.key_dir, each.flags));
    ASSIGN_OR_RETURN(const Target ours, lab.Serve(workload.key_dir, each.flags));
    const auto trial = [&](const Target& target) {
      return ServerTrial(target, each.items, [&] { return each.load(target.client); });
    };
    ASSIGN_OR_RETURN(const auto ratio, lab.Compare({Ratio(trial(ours), trial(theirs))}));
    absl::PrintF("%-34s %5.0f%%\n", each.name, 100 * ratio[0]);
  }
  return absl::OkStatus();
}

absl::Status BesideGeneratedCode(const Lab& lab) {
  ASSIGN_OR_RETURN(const Workload workload, lab.MakeWorkload(kScheme, 1));
  const std::string bytes = BatchExchange(workload.key_ids[0], workload.sent).request;
  const Method& method =
      *std::ranges::find(AllMethods(), std::string_view("BatchDecapsulate"), &Method::name);
  bool parsed = true;
  const auto ours = [&] {
    Request request;
    parsed &= ParseRequest(method, AsBytes(bytes), request).ok();
  };
  const auto generated = [&] { parsed &= v1::BatchDecapsulateRequest().ParseFromString(bytes); };
  ASSIGN_OR_RETURN(const auto cost, lab.Compare({LocalTrial(kBatchWidth, ours),
                                                 LocalTrial(kBatchWidth, generated)}));
  if (!parsed) return absl::InternalError("a request did not parse");
  absl::PrintF("Reading a BatchDecapsulate request of 256: cycles per item\n");
  absl::PrintF("as views %.0f, by protobuf's generated code %.0f\n", cost[0], cost[1]);
  return absl::OkStatus();
}

}  // namespace pqbatch::cost
