#include "server/batching/admission.h"

#include <absl/strings/str_cat.h>

namespace pqbatch::batching {
namespace {

void Add(Load& to, Load load) {
  to.items += load.items;
  to.bytes += load.bytes;
}

void Subtract(Load& from, Load load) {
  from.items -= load.items;
  from.bytes -= load.bytes;
}

template <typename Shares>
void Subtract(Shares& shares, const typename Shares::key_type& key, Load load) {
  const auto share = shares.find(key);
  Subtract(share->second, load);
  if (share->second.items == 0 && share->second.bytes == 0) shares.erase(share);
}

template <typename Shares>
bool Fits(const Shares& shares, const typename Shares::key_type& key, Load load, Load limit) {
  const auto share = shares.find(key);
  if (share == shares.end()) return true;
  const Load held = share->second;
  return (held.items == 0 || held.items + load.items <= limit.items) &&
         held.bytes + load.bytes <= limit.bytes;
}

Load Quarters(Load load, size_t count) {
  return {load.items / 4 * count + load.items % 4 * count / 4, load.bytes / 4 * count};
}

absl::Status Full(const char* what) {
  return absl::ResourceExhaustedError(
      absl::StrCat(what, " is full; nothing was done, so try again after a pause"));
}

}  // namespace

absl::Status Admission::Check(const Job& job) const {
  Load load;
  for (const Part* part : job.parts) Add(load, {part->items, part->bytes});
  if (load.items > capacity_.items || load.bytes > capacity_.bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the call has ", load.items, " items and needs ", load.bytes,
        " bytes, but the whole queue holds ", capacity_.items, " items and ", capacity_.bytes,
        " bytes; send smaller calls, or raise --max_queued_items or --max_queued_bytes"));
  }
  if (total_.items + load.items > capacity_.items || total_.bytes + load.bytes > capacity_.bytes) {
    return Full("the server's queue");
  }
  if (!Fits(callers_, job.caller, load, Quarters(capacity_, 3))) {
    return Full("this caller's share of the queue");
  }
  for (const Part* part : job.parts) {
    const Load share{part->items, part->bytes};
    if (!Fits(lanes_, part->lane, share, Quarters(capacity_, 3))) return Full("this key's queue");
    if (!Fits(callers_in_lanes_, {job.caller, part->lane}, share, Quarters(capacity_, 2))) {
      return Full("this caller's share of this key's queue");
    }
  }
  return absl::OkStatus();
}

absl::Status Admission::Charge(const Job& job) {
  if (absl::Status refusal = Check(job); !refusal.ok()) return refusal;
  for (const Part* part : job.parts) {
    const Load load{part->items, part->bytes};
    Add(total_, load);
    Add(callers_[job.caller], load);
    Add(lanes_[part->lane], load);
    Add(callers_in_lanes_[{job.caller, part->lane}], load);
  }
  return absl::OkStatus();
}

void Admission::Refund(uint64_t caller, LaneId lane, Load load) {
  if (load.items == 0 && load.bytes == 0) return;
  Subtract(total_, load);
  Subtract(callers_, caller, load);
  Subtract(lanes_, lane, load);
  Subtract(callers_in_lanes_, {caller, lane}, load);
}

}  // namespace pqbatch::batching
