// A page of the stored keys that the caller may use. A page token is the id of the last key of the
// page before, so it survives a reload.
#include <algorithm>
#include <vector>

#include "pqbatch/v1/kem.pb.h"
#include "server/operations/operation.h"

namespace pqbatch {
namespace {

constexpr size_t kMaxPageSize = 1000;

size_t PageSize(const Request& request) {
  return request.page_size == 0 ? kMaxPageSize : std::min<size_t>(request.page_size, kMaxPageSize);
}

v1::Key::State StateOf(const KeyEntry& entry) {
  if (entry.state == KeyState::kEnabled) return v1::Key::ENABLED;
  return entry.state == KeyState::kDisabled ? v1::Key::DISABLED : v1::Key::DESTROYED;
}

absl::Status Plan(const Request& request, KeyAccess& keys, Task& task) {
  if (request.page_size < 0) {
    return absl::InvalidArgumentError("page_size is negative; leave it out for the default");
  }
  if (!request.page_token.empty() && !ParseKeyId(request.page_token).ok()) {
    return absl::InvalidArgumentError("page_token is not a next_page_token of this server");
  }
  task.other_bytes = kDescriptionBytes * (1 + std::min(PageSize(request), keys.stored_count()));
  return absl::OkStatus();
}

void Finish(const Request& request, KeyAccess& keys, const Result& /*result*/, Tasks tasks) {
  const absl::StatusOr<KeyId> last = ParseKeyId(request.page_token);
  std::vector<const KeyEntry*> page =
      keys.List(last.ok() ? &*last : nullptr, PageSize(request) + 1);
  auto& response = tasks.front()->Respond<v1::ListKeysResponse>();
  if (page.size() > PageSize(request)) {
    page.pop_back();
    response.set_next_page_token(page.back()->id.ToString());
  }
  for (const KeyEntry* entry : page) {
    v1::Key& key = *response.add_keys();
    key.set_key_id(entry->id.ToString());
    key.set_scheme(entry->scheme);
    key.set_fingerprint(entry->fingerprint);
    key.set_state(StateOf(*entry));
    key.set_primary(entry->primary);
    key.mutable_create_time()->set_seconds(absl::ToUnixSeconds(entry->create_time));
  }
}

}  // namespace

const Operation kListKeys{
    .name = "list_keys", .grant = Operation::Grant::kNone, .plan = Plan, .finish = Finish};

}  // namespace pqbatch
