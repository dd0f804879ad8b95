#include <algorithm>
#include <string>
#include <vector>

#include "server/calls/calls.h"

namespace pqbatch {
namespace {

constexpr size_t kMaxPageSize = 1000;

// A page token is the id of the last key of the page before, so it survives a reload.
class ListKeysCall final : public Call {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    if (request_.count < 0) {
      return absl::InvalidArgumentError("page_size is negative; leave it out for the default");
    }
    const size_t page_size =
        request_.count == 0 ? kMaxPageSize : std::min<size_t>(request_.count, kMaxPageSize);
    const std::shared_ptr<const KeySet> keys = backend().key_ring->Snapshot();
    std::span<const KeyEntry> entries = keys->entries();
    if (!request_.page_token.empty()) {
      const absl::StatusOr<KeyId> last = ParseKeyId(request_.page_token);
      if (!last.ok()) {
        return absl::InvalidArgumentError("page_token is not a next_page_token of this server");
      }
      entries = keys->EntriesAfter(*last);
    }

    std::vector<const KeyEntry*> page;
    std::string next_page_token;
    for (const KeyEntry& entry : entries) {
      if (policy_ != nullptr && !grants_.AllowsAnyUse(entry.id.name)) continue;
      if (page.size() == page_size) {
        next_page_token = page.back()->id.ToString();
        break;
      }
      page.push_back(&entry);
    }
    Answer(absl::OkStatus(), EncodeKeyList(page, next_page_token));
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Call> NewListKeysCall(const CallContext& context) {
  return std::make_unique<ListKeysCall>(context);
}

}  // namespace pqbatch
