#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/schemes/registry.h"
#include "server/calls/calls.h"
#include "util/log.h"

namespace pqbatch {
namespace {

absl::StatusOr<const Scheme*> FindEphemeralScheme(std::string_view name) {
  constexpr size_t kLongerThanAnyName = 128;
  const absl::StatusOr<const Scheme*> found = FindScheme(name.substr(0, kLongerThanAnyName));
  if (found.ok() && !(*found)->info().reusable) return found;
  std::vector<std::string> names;
  for (const Scheme* scheme : AllSchemes()) {
    if (!scheme->info().reusable) names.push_back(scheme->name());
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quoted(name), " is not a scheme of ephemeral keys; use one of ", absl::StrJoin(names, ", ")));
}

// Cancel must not come before Start has returned.
class EphemeralKeysCall final : public Call, private KeyPools::Waiter {
 public:
  using Call::Call;

  void Cancel() override {
    if (scheme_ == nullptr || !backend().key_pools->Withdraw(*scheme_, *this)) return;
    backend().issued_keys->Unreserve(owner(), *scheme_, request_.count);
    Answer(Abandoned());
  }

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(AuthorizeEphemeralKeys());
    ASSIGN_OR_RETURN(scheme_, FindEphemeralScheme(request_.scheme));
    if (request_.count < 1 || static_cast<size_t>(request_.count) > kMaxEphemeralKeysPerCall) {
      return absl::InvalidArgumentError(absl::StrCat(
          "count is ", request_.count, ", but must be from 1 to ", kMaxEphemeralKeysPerCall));
    }
    RETURN_IF_ERROR(
        backend().issued_keys->Reserve(owner(), *scheme_, request_.count, batching::Now()));
    backend().key_pools->Request(*scheme_, request_.count, *this);
    return absl::OkStatus();
  }

  void Receive(std::vector<FreshKey> keys) override {
    IssuedKeys& issued = *backend().issued_keys;
    const absl::Time expiry = absl::Now() + absl::FromChrono(issued.options().lifetime);
    issued.Issue(owner(), *scheme_, keys, batching::Now());
    std::vector<EphemeralKeyReply> replies;
    replies.reserve(keys.size());
    for (const FreshKey& key : keys)
      replies.push_back({issued.IdOf(key.token), key.pair.public_key});
    Answer(absl::OkStatus(), EncodeEphemeralKeys(replies, expiry, issued.options().route));
  }

  std::string_view owner() const { return context_.caller.identity(); }

  const Scheme* scheme_ = nullptr;
};

}  // namespace

std::unique_ptr<Call> NewEphemeralKeysCall(const CallContext& context) {
  return std::make_unique<EphemeralKeysCall>(context);
}

}  // namespace pqbatch
