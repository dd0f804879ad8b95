// A ciphertext to its secret, under a stored or an ephemeral key.
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "core/base/status.h"
#include "server/operations/operation.h"

namespace pqbatch {
namespace {

absl::Status FindKey(std::string_view id, const Request& request, KeyAccess& keys, Task& task) {
  if (IsEphemeralId(id)) {
    task.key_id = kEphemeralAuditId;
    ASSIGN_OR_RETURN(const IssuedKeys::Found key, keys.FindEphemeral(id, request.fingerprint));
    task.primitive = Primitive::kDecapsulateOnce;
    task.scheme = key.scheme;
    task.token = key.token;
  } else {
    task.key_id = id;
    ASSIGN_OR_RETURN(const StoredKey* const key, keys.Find(id, request.fingerprint));
    task.Use(Primitive::kDecapsulate, *key);
  }
  return absl::OkStatus();
}

absl::Status Check(const Request& request, KeyAccess& keys) {
  if (request.key_ids.empty()) {
    Task unused;
    return FindKey(request.key_id, request, keys, unused);
  }
  if (!request.key_id.empty()) {
    return absl::InvalidArgumentError("both key_id and key_ids are set; set only one of them");
  }
  if (request.key_ids.size() == request.inputs.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there are ", request.key_ids.size(),
                                                 " key_ids for ", request.inputs.size(),
                                                 " ciphertexts; give one for each, or one key_id"));
}

absl::Status Plan(const Request& request, KeyAccess& keys, Task& task) {
  const std::string_view id =
      request.key_ids.empty() ? request.key_id : AsText(request.key_ids[task.index]);
  RETURN_IF_ERROR(FindKey(id, request, keys, task));
  task.ciphertext = request.inputs[task.index];
  task.output_bytes = task.scheme->info().secret_bytes;
  return task.scheme->CheckCiphertext(task.ciphertext);
}

void Finish(const Request& /*request*/, KeyAccess& /*keys*/, const Result& result, Tasks tasks) {
  for (size_t i = 0; i < tasks.size(); ++i) std::ranges::copy(result.Secret(i), tasks[i]->outputs);
}

}  // namespace

const Operation kDecapsulate{
    .name = "decapsulate", .counted = true, .check = Check, .plan = Plan, .finish = Finish};

}  // namespace pqbatch
