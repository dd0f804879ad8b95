#include "server/operations/key_access.h"

#include <absl/strings/str_cat.h>

#include <chrono>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "server/operations/operation.h"
#include "util/log.h"

namespace pqbatch {

absl::Status Authenticate(const Policy* policy, const Caller& caller) {
  if (policy == nullptr || !caller.names.empty()) return absl::OkStatus();
  return absl::UnauthenticatedError(absl::StrCat("the caller has no identity: ", caller.problem));
}

KeyAccess::KeyAccess(const Caller& caller, std::string_view operation,
                     std::shared_ptr<const Policy> policy, std::shared_ptr<const KeySet> keys,
                     IssuedKeys& issued)
    : caller_(caller),
      operation_(operation),
      policy_(std::move(policy)),
      grants_(policy_ == nullptr ? Grants() : policy_->For(caller)),
      keys_(std::move(keys)),
      issued_(issued) {}

KeyAccess::~KeyAccess() {
  if (reserved_count_ > 0)
    issued_.Unreserve(caller_.identity(), *reserved_scheme_, reserved_count_);
}

absl::Status KeyAccess::CheckCaller() const {
  RETURN_IF_ERROR(Authenticate(policy_.get(), caller_));
  return policy_ != nullptr && grants_.empty() ? Denied("any call") : absl::OkStatus();
}

absl::StatusOr<const StoredKey*> KeyAccess::Find(std::string_view id,
                                                 std::string_view fingerprint) {
  if (last_found_ != nullptr && last_found_->id == id) return last_found_;
  RETURN_IF_ERROR(Authorize(id));
  ASSIGN_OR_RETURN(const StoredKeyPtr key, keys_->Find(id, fingerprint));
  return last_found_ = key.get();
}

absl::StatusOr<const StoredKey*> KeyAccess::FindRecipient(std::string_view id_or_name) {
  RETURN_IF_ERROR(Authorize(id_or_name));
  ASSIGN_OR_RETURN(const StoredKeyPtr key, keys_->FindOrPrimary(id_or_name));
  return recipient_ = key.get();
}

absl::Status KeyAccess::CheckName(std::string_view name) const {
  RETURN_IF_ERROR(Authorize(name));
  const absl::Status status = keys_->FindOrPrimary(name).status();
  return absl::IsFailedPrecondition(status) ? absl::OkStatus() : status;
}

std::vector<const KeyEntry*> KeyAccess::List(const KeyId* last, size_t count) const {
  std::vector<const KeyEntry*> listed;
  for (const KeyEntry& entry : last == nullptr ? keys_->entries() : keys_->EntriesAfter(*last)) {
    if (listed.size() == count) break;
    if (policy_ == nullptr || grants_.AllowsAnyUse(entry.id.name)) listed.push_back(&entry);
  }
  return listed;
}

absl::Status KeyAccess::AuthorizeEphemeralKeys() const {
  const char* const operation = kGenerateEphemeralKeys.name;
  if (policy_ == nullptr || grants_.Allows(operation, {})) return absl::OkStatus();
  return Denied(absl::StrCat("the operation ", operation));
}

absl::StatusOr<IssuedKeys::Found> KeyAccess::FindEphemeral(std::string_view id,
                                                           std::string_view fingerprint) const {
  RETURN_IF_ERROR(AuthorizeEphemeralKeys());
  return issued_.Find(id, caller_.identity(), fingerprint, std::chrono::steady_clock::now());
}

absl::Status KeyAccess::ReserveEphemeral(const Scheme& scheme, size_t count) {
  RETURN_IF_ERROR(AuthorizeEphemeralKeys());
  RETURN_IF_ERROR(
      issued_.Reserve(caller_.identity(), scheme, count, std::chrono::steady_clock::now()));
  reserved_scheme_ = &scheme;
  reserved_count_ = count;
  return absl::OkStatus();
}

void KeyAccess::IssueEphemeral(std::span<FreshKey> keys) {
  issued_.Issue(caller_.identity(), *reserved_scheme_, keys, std::chrono::steady_clock::now());
  reserved_count_ = 0;
}

absl::Status KeyAccess::Authorize(std::string_view id_or_name) const {
  if (IsEphemeralId(id_or_name)) {
    return absl::InvalidArgumentError(
        "only Decapsulate, BatchDecapsulate and StreamDecapsulate take an ephemeral key; give a "
        "stored key's id");
  }
  const std::string_view name = KeyNameOf(id_or_name);
  if (policy_ == nullptr || grants_.Allows(operation_, name)) return absl::OkStatus();
  return Denied(
      absl::StrCat("the operation ", std::string(operation_), " on the key ", Quoted(name)));
}

absl::Status KeyAccess::Denied(std::string_view what) const {
  return absl::PermissionDeniedError(
      absl::StrCat("the policy does not allow ", Quoted(caller_.identity(), 256), " ",
                   std::string(what), "; ask the operator for a rule that does"));
}

}  // namespace pqbatch
