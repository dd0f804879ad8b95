// A plaintext to a message.
#include <string>
#include <utility>

#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "pqbatch/v1/kem.pb.h"
#include "server/operations/operation.h"

namespace pqbatch {
namespace {

absl::Status Plan(const Request& request, KeyAccess& keys, Task& task) {
  ASSIGN_OR_RETURN(const StoredKey* const key, keys.FindOrPrimary(request.key_id));
  task.Use(Primitive::kEncapsulate, *key);
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope({*task.scheme, task.key->id}));
  ASSIGN_OR_RETURN(const size_t message_bytes,
                   envelope->SealedBytes({*task.scheme, key->id}, request.inputs[task.index].size(),
                                         {request.AssociatedData(task.index)}));
  task.response_bytes = kDescriptionBytes + message_bytes;
  return absl::OkStatus();
}

absl::Status Finish(const Request& request, KeyAccess& /*keys*/, const Result& result, Task& task) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope({*task.scheme, task.key->id}));
  auto& response = task.Respond<v1::EncryptResponse>();
  response.set_key_id(task.key->id);
  std::string& message = *response.mutable_message();
  message.resize(task.response_bytes - kDescriptionBytes);
  envelope->Seal({*task.scheme, task.key->id}, std::move(*result.encapsulation),
                 request.inputs[task.index], {request.AssociatedData(task.index)},
                 {reinterpret_cast<uint8_t*>(message.data()), message.size()});
  return absl::OkStatus();
}

}  // namespace

const Operation kEncrypt{.name = "encrypt", .counted = true, .plan = Plan, .finish = Finish};

}  // namespace pqbatch
