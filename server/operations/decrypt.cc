// A message to its plaintext. Messages share batches with ciphertexts under the same key.
#include <absl/strings/str_cat.h>

#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "server/operations/operation.h"
#include "util/log.h"

namespace pqbatch {
namespace {

// Under a bare name, each message says which version it is for.
absl::StatusOr<std::string_view> KeyIdFor(std::string_view id_or_name, ByteView message) {
  if (!IsKeyName(id_or_name)) return id_or_name;
  ASSIGN_OR_RETURN(const std::string_view named, MessageKeyId(message));
  if (KeyNameOf(named) == id_or_name) return named;
  return absl::InvalidArgumentError(absl::StrCat(
      "the message names key ", Quoted(named), ", which is not a version of ", Quoted(id_or_name),
      "; decrypt it with the key that it names, or give the full id for a McBits "
      "message"));
}

absl::StatusOr<ParsedMessage> Parse(const Envelope& envelope, const Request& request,
                                    const Task& task) {
  return envelope.Parse({*task.scheme, task.key->id}, request.inputs[task.index],
                        {request.AssociatedData(task.index)});
}

absl::Status Check(const Request& request, KeyAccess& keys) {
  RETURN_IF_ERROR(IsKeyName(request.key_id) ? keys.CheckName(request.key_id)
                                            : keys.Find(request.key_id).status());
  const size_t given = request.associated_data.size();
  if (given == 0 || given == request.inputs.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("there are ", given, " associated_data for ",
                                                 request.inputs.size(),
                                                 " messages; give one for each, or none"));
}

absl::Status Plan(const Request& request, KeyAccess& keys, Task& task) {
  task.key_id = request.key_id;
  ASSIGN_OR_RETURN(const std::string_view id, KeyIdFor(request.key_id, request.inputs[task.index]));
  ASSIGN_OR_RETURN(const StoredKey* const key, keys.Find(id));
  task.Use(Primitive::kDecapsulate, *key);
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope({*task.scheme, task.key->id}));
  ASSIGN_OR_RETURN(const ParsedMessage message, Parse(*envelope, request, task));
  task.ciphertext = message.kem_ciphertext;
  task.output_bytes = message.body.size();
  return absl::OkStatus();
}

// Parsing again costs less than keeping every item's views.
absl::Status Finish(const Request& request, KeyAccess& /*keys*/, const Result& result, Task& task) {
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope({*task.scheme, task.key->id}));
  ASSIGN_OR_RETURN(const ParsedMessage message, Parse(*envelope, request, task));
  Opening opening{message, result.secret, task.output};
  envelope->Open({*task.scheme, task.key->id}, {&opening, 1});
  return opening.result;
}

}  // namespace

const Operation kDecrypt{
    .name = "decrypt", .counted = true, .check = Check, .plan = Plan, .finish = Finish};

}  // namespace pqbatch
