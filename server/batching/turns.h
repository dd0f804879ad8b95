// Shares a resource between those who wait for it, by what their turns cost.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

namespace pqbatch::batching {

// Each member has a key, and a value that says what it waits for. After a turn, a member is due
// again when each of the others could have had as much. A newcomer is due at once. It reads no
// clock: its time is the sum of the costs that it is told. Not thread-safe.
template <typename Key, typename Value>
class Turns {
 public:
  using Cost = std::chrono::nanoseconds;

  bool empty() const { return members_.empty(); }

  // Adds the member if it is new.
  Value& operator[](const Key& key) {
    const auto [member, is_new] = members_.try_emplace(key);
    if (is_new) member->second.place = order_.emplace(spent_, &*member);
    return member->second.value;
  }

  void Erase(const Key& key) {
    const auto member = members_.find(key);
    order_.erase(member->second.place);
    members_.erase(member);
  }

  // Gives the turn to the first member whose value `ready` accepts. Returns its key, or null.
  template <typename Ready>
  const Key* Next(Ready ready) {
    for (const auto& [due, entry] : order_) {
      if (!ready(entry->first, entry->second.value)) continue;
      const Key* const key = &entry->first;
      // Until its cost is known, the turn only sends the member behind those that are due.
      Postpone(entry->second, std::max(due, spent_));
      return key;
    }
    return nullptr;
  }
  const Key* Next() {
    return Next([](const Key& /*key*/, const Value& /*value*/) { return true; });
  }

  // Returns the member's value, or null if it has left since its turn.
  Value* Charge(const Key& key, Cost cost) {
    spent_ += cost;
    const auto found = members_.find(key);
    if (found == members_.end()) return nullptr;
    Member& member = found->second;
    const auto others = static_cast<Cost::rep>(members_.size() - 1);
    // The one tick more lets a newcomer go first.
    Postpone(member, std::max(member.place->first, spent_ + cost * others + Cost(1)));
    return &member.value;
  }

  // Visits the members in the order in which they are due, until `visit` returns false.
  template <typename Visit>
  bool ForEach(Visit visit) const {
    return std::ranges::all_of(order_, [&](const auto& place) {
      return visit(place.second->first, place.second->second.value);
    });
  }

 private:
  struct Member;
  using Order = std::multimap<Cost, std::pair<const Key, Member>*>;
  struct Member {
    Value value;
    typename Order::iterator place;
  };

  void Postpone(Member& member, Cost due) {
    auto node = order_.extract(member.place);
    node.key() = due;
    member.place = order_.insert(std::move(node));
  }

  std::map<Key, Member> members_;
  Order order_;  // By when each is due, and then by who came first.
  Cost spent_{};
};

}  // namespace pqbatch::batching
