// Any method's messages, read and written by the names that their fields have in kem.proto.
#pragma once

#include <absl/status/status.h>

#include <span>
#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "server/call/methods.h"
#include "server/call/reply.h"
#include "server/operations/operation.h"
#include "server/operations/request.h"

namespace pqbatch {

// A list of more than kMaxItems is an error. After an error, `request` has what came before it.
absl::Status ParseRequest(const Method& method, ByteView bytes, Request& request);

// The fields of the method's request for which Request has no member. A test requires none.
std::vector<std::string> UnreadFields(const Method& method);

// If `status` is an error, only a stream has a reply, and the tasks play no part.
// `key` is for a response that has a key_id.
Reply EncodeReply(const Method& method, const Request& request, const absl::Status& status,
                  const StoredKey* key, std::span<const Task> tasks);

}  // namespace pqbatch
