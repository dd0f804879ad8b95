#include "server/calls/call.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch {
namespace {

// Bounds the lines that one call can fill with ids of its own invention.
constexpr size_t kMaxAuditedRefusals = 32;

absl::Status Denied(const Caller& caller, const std::string& what) {
  return absl::PermissionDeniedError(absl::StrCat("the policy does not allow ",
                                                  Quoted(caller.identity(), 256), " ", what,
                                                  "; ask the operator for a rule that does"));
}

absl::Status CheckCaller(const Policy* policy, const Grants& grants, const Caller& caller) {
  RETURN_IF_ERROR(Authenticate(policy, caller));
  if (policy != nullptr && grants.empty()) return Denied(caller, "any call");
  return absl::OkStatus();
}

}  // namespace

absl::Status ShuttingDown() {
  return absl::UnavailableError("the server is shutting down; try another replica");
}

absl::Status Authenticate(const Policy* policy, const Caller& caller) {
  if (policy == nullptr || !caller.names.empty()) return absl::OkStatus();
  return absl::UnauthenticatedError(absl::StrCat("the caller has no identity: ", caller.problem));
}

Call::~Call() {
  if (entered_) backend().gate.Leave();
}

void Call::Start(ByteView request, absl::Status fault) {
  start_time_ = batching::Now();
  policy_ = backend().policy.Get();
  if (policy_ != nullptr) grants_ = policy_->For(context_.caller);
  fault.Update(ParseRequest(context_.method, request, request_));
  entered_ = backend().gate.Enter();
  absl::Status status =
      entered_ ? CheckCaller(policy_.get(), grants_, context_.caller) : ShuttingDown();
  status.Update(fault);
  if (status.ok()) status = Begin();
  if (!status.ok()) Answer(status);
}

void Call::Answer(const absl::Status& status, Reply reply) {
  Metrics& metrics = *backend().metrics;
  if (context_.method == Method::kStreamDecapsulate) {
    metrics.CountStreamMessage(status.code());
  } else {
    metrics.CountCall(context_.method, status.code());
  }
  metrics.ObserveRequest(context_.method, batching::Now() - start_time_);
  if (backend().audit_log != nullptr) Audit(status);
  context_.responder.Respond(status, std::move(reply));
}

absl::Status Call::Authorize(Operation operation, std::string_view key_id) const {
  if (IsEphemeralId(key_id)) {
    return absl::InvalidArgumentError(
        "only Decapsulate, BatchDecapsulate and StreamDecapsulate take an ephemeral key; give a "
        "stored key's id");
  }
  const std::string_view name = KeyNameOf(key_id);
  if (policy_ == nullptr || grants_.Allows(OperationName(operation), name)) {
    return absl::OkStatus();
  }
  return Denied(context_.caller, absl::StrCat("the operation ", OperationName(operation),
                                              " on the key ", Quoted(name)));
}

absl::Status Call::AuthorizeEphemeralKeys() const {
  constexpr Operation kOperation = Operation::kGenerateEphemeralKeys;
  if (policy_ == nullptr || grants_.Allows(OperationName(kOperation), {})) {
    return absl::OkStatus();
  }
  return Denied(context_.caller, absl::StrCat("the operation ", OperationName(kOperation)));
}

absl::Status Call::Abandoned() const {
  if (batching::Now() >= context_.deadline) {
    return absl::DeadlineExceededError("the deadline passed while the call was queued");
  }
  return absl::CancelledError("the caller cancelled the call while it was queued");
}

void Call::Audit(const absl::Status& status) const {
  AuditRecord record{.time = absl::Now(),
                     .identity = context_.caller.identity(),
                     .peer = context_.caller.peer,
                     .method = MethodName(context_.method),
                     .key_id = request_.key_id,
                     .items = request_.inputs.size(),
                     .code = CodeName(status.code())};
  if (IsEphemeralId(record.key_id)) record.key_id = kEphemeralAuditId;
  if (context_.method == Method::kGenerateEphemeralKeys) {
    record.key_id = kEphemeralAuditId;
    record.items = std::max(request_.count, 0);
  }
  if (items().empty()) return backend().audit_log->Record(record);

  std::map<std::pair<std::string_view, absl::StatusCode>, size_t> groups;
  auto group = groups.end();
  for (const Item& item : items()) {
    std::pair outcome(item.key_id, item.error.ok() ? status.code() : item.error.code());
    if (group == groups.end() || group->first != outcome) {
      if (!item.error.ok() && groups.size() >= kMaxAuditedRefusals && !groups.contains(outcome)) {
        outcome.first = "(other)";
      }
      group = groups.try_emplace(outcome).first;
    }
    ++group->second;
  }
  for (const auto& [outcome, count] : groups) {
    record.key_id = outcome.first;
    record.code = CodeName(outcome.second);
    record.items = count;
    backend().audit_log->Record(record);
  }
}

}  // namespace pqbatch
