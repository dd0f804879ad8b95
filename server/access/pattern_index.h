// Finds the rules whose patterns match a name, without looking at the patterns that do not.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace pqbatch {

// A set of rules' numbers is a bitmap, of which only the words that are not zero are kept.
struct RuleWord {
  size_t position;
  uint64_t bits;
};
using RuleSet = std::vector<RuleWord>;

// A sorted list of distinct strings that finds those with which a text begins.
class PrefixList {
 public:
  static constexpr int kNone = -1;

  // Call it in sorted order. Returns false for a string that is there already.
  bool Append(std::string text);

  // The position of the longest string with which `text` begins.
  int LongestPrefixOf(std::string_view text) const;
  // The same for a string of the list, apart from itself.
  int NextShorter(int position) const { return next_shorter_[position]; }
  size_t length(int position) const { return strings_[position].size(); }

 private:
  int SearchDown(int position, std::string_view text) const;

  std::vector<std::string> strings_;
  std::vector<int> next_shorter_;
};

// Immutable. Its size is linear in its patterns'.
class PatternIndex {
 public:
  struct Entry {
    std::string pattern;  // With at most one *, which stands for any text.
    size_t rule;
  };
  // `starred` is the part of the name that the * stands for, which begins at `star`. A pattern
  // with no * has npos there.
  struct Match {
    const RuleSet& rules;
    size_t star = std::string_view::npos;
    std::string_view starred = {};
  };

  PatternIndex() = default;
  // The entries must be in the order of their rules.
  explicit PatternIndex(std::vector<Entry> entries);

  // Offers each distinct pattern that matches, until `accept` returns true. Returns whether it did.
  bool AnyMatch(std::string_view name, absl::FunctionRef<bool(const Match&)> accept) const;

 private:
  std::unordered_map<std::string, RuleSet> exact_;
  // The pattern ab*yz is in `heads_` as "ab", and in `folded_` as "ab*zy". So each of its ends is
  // found by a search for prefixes.
  PrefixList heads_;
  PrefixList folded_;
  std::vector<RuleSet> folded_rules_;
};

}  // namespace pqbatch
