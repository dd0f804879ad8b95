#include "server/access/pattern_index.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace pqbatch {
namespace {

// `rule` is no less than any in the set.
void Add(size_t rule, RuleSet& set) {
  if (set.empty() || set.back().position != rule / 64) set.push_back({rule / 64, 0});
  set.back().bits |= uint64_t{1} << (rule % 64);
}

}  // namespace

bool PrefixList::Append(std::string text) {
  if (!strings_.empty() && strings_.back() == text) return false;
  next_shorter_.push_back(SearchDown(static_cast<int>(strings_.size()) - 1, text));
  strings_.push_back(std::move(text));
  return true;
}

int PrefixList::LongestPrefixOf(std::string_view text) const {
  const auto after = std::upper_bound(strings_.begin(), strings_.end(), text);
  return SearchDown(static_cast<int>(after - strings_.begin()) - 1, text);
}

// All that sorts between a text and one of its prefixes has that prefix too. So the text's prefixes
// are among those of the last string that does not sort after it.
int PrefixList::SearchDown(int position, std::string_view text) const {
  while (position != kNone && !text.starts_with(strings_[position])) {
    position = next_shorter_[position];
  }
  return position;
}

PatternIndex::PatternIndex(std::vector<Entry> entries) {
  std::vector<std::string> heads;
  std::vector<Entry*> folded;
  for (Entry& entry : entries) {
    const size_t star = entry.pattern.find('*');
    if (star == std::string::npos) {
      Add(entry.rule, exact_[std::move(entry.pattern)]);
    } else {
      heads.push_back(entry.pattern.substr(0, star));
      std::reverse(entry.pattern.data() + star + 1, entry.pattern.data() + entry.pattern.size());
      folded.push_back(&entry);
    }
  }
  std::ranges::sort(heads);
  for (std::string& head : heads) heads_.Append(std::move(head));
  std::ranges::sort(folded, {}, [](const Entry* one) { return std::tie(one->pattern, one->rule); });
  for (Entry* entry : folded) {
    if (folded_.Append(std::move(entry->pattern))) folded_rules_.emplace_back();
    Add(entry->rule, folded_rules_.back());
  }
}

bool PatternIndex::AnyMatch(std::string_view name,
                            absl::FunctionRef<bool(const Match&)> accept) const {
  std::string text(name);
  const auto exact = exact_.find(text);
  if (exact != exact_.end() && accept({exact->second})) return true;

  constexpr int kNone = PrefixList::kNone;
  for (int head = heads_.LongestPrefixOf(name); head != kNone; head = heads_.NextShorter(head)) {
    const size_t star = heads_.length(head);
    text.assign(name).insert(star, "*");
    std::reverse(text.data() + star + 1, text.data() + text.size());
    for (int i = folded_.LongestPrefixOf(text); i != kNone; i = folded_.NextShorter(i)) {
      const std::string_view starred = name.substr(star, text.size() - folded_.length(i));
      if (accept({folded_rules_[i], star, starred})) return true;
    }
  }
  return false;
}

}  // namespace pqbatch
