// One call, or one request of a stream, from its bytes to its answer. Nothing here knows gRPC.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/bytes.h"
#include "server/calls/backend.h"
#include "server/calls/messages.h"
#include "server/calls/reply.h"

namespace pqbatch {

class Responder {
 public:
  virtual ~Responder() = default;

  // Called once, on any thread, perhaps from within Call::Start or Call::Cancel.
  virtual void Respond(const absl::Status& status, Reply reply) = 0;
};

// What the references point to outlives the call.
struct CallContext {
  Backend& backend;
  Method method;
  const Caller& caller;
  batching::Time deadline;
  Responder& responder;
};

// A call may be destroyed once it has responded and its own methods have returned. Keep it until
// its reply is sent: until then it holds its memory in the queue, and holds up shutdown.
class Call {
 public:
  explicit Call(const CallContext& context) : context_(context) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call();

  // `request` outlives the call. If `fault` is an error, the call fails with it.
  void Start(ByteView request, absl::Status fault = absl::OkStatus());

  // Drops the work that has not begun. The call still responds. Thread-safe.
  virtual void Cancel() {}

 protected:
  // The request is well-formed, and the policy knows the caller. Either returns an error, or sees
  // to it that Answer is called.
  virtual absl::Status Begin() = 0;

  // The call may be gone when this returns, unless Start or Cancel is running on this thread.
  void Answer(const absl::Status& status, Reply reply = {});

  // PERMISSION_DENIED unless the caller may do this with the stored key or the name `key_id`.
  // It does not show whether the key exists.
  absl::Status Authorize(Operation operation, std::string_view key_id) const;
  absl::Status AuthorizeEphemeralKeys() const;

  // DEADLINE_EXCEEDED or CANCELLED, whichever ended the call.
  absl::Status Abandoned() const;

  // For the audit log: the outcome of each item, if the call has got so far as to have items.
  virtual std::span<const Item> items() const { return {}; }

  Backend& backend() const { return context_.backend; }

  const CallContext context_;
  Request request_;
  std::shared_ptr<const Policy> policy_;
  Grants grants_;

 private:
  void Audit(const absl::Status& status) const;

  batching::Time start_time_;
  bool entered_ = false;
};

// What stands for an ephemeral key's id in the audit log.
inline constexpr std::string_view kEphemeralAuditId = "(ephemeral)";

absl::Status ShuttingDown();

// UNAUTHENTICATED if there is a policy and the caller has no identity.
absl::Status Authenticate(const Policy* policy, const Caller& caller);

}  // namespace pqbatch
