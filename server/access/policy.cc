#include "server/access/policy.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/status.h"
#include "keystore/key_id.h"
#include "util/log.h"

namespace pqbatch {
namespace {

using Json = nlohmann::json;

constexpr std::array kOperationNames = {"decapsulate", "decrypt",        "encapsulate",
                                        "encrypt",     "get_public_key", "generate_ephemeral_keys"};

constexpr unsigned Bit(Operation operation) { return 1U << static_cast<int>(operation); }
constexpr unsigned kAllOperations = (1U << kOperationNames.size()) - 1;
constexpr unsigned kKeyOperations = kAllOperations & ~Bit(Operation::kGenerateEphemeralKeys);

// A pattern has at most one *, which stands for any text.
bool Matches(std::string_view pattern, std::string_view text) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  return text.size() >= pattern.size() - 1 && text.starts_with(pattern.substr(0, star)) &&
         text.ends_with(pattern.substr(star + 1));
}

bool MatchesAny(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return Matches(pattern, text); });
}

bool IsAbout(const Policy::Rule& rule, const Caller& caller) {
  return std::ranges::any_of(caller.names,
                             [&](const auto& name) { return MatchesAny(rule.identities, name); });
}

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The library would let the last of two equal field names win.
absl::StatusOr<Json> ParseJson(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  absl::Status repeated;
  const auto watch = [&](int /*depth*/, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto name = value.get<std::string>();
      if (!open_objects.back().insert(name).second) {
        repeated.Update(Invalid("the field ", Quoted(name), " appears twice in one object"));
      }
    }
    return true;
  };
  try {
    Json json = Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    RETURN_IF_ERROR(repeated);
    return json;
  } catch (const Json::exception& error) {
    return Invalid("not valid JSON: ", error.what());
  }
}

absl::StatusOr<std::vector<std::string>> ParsePatterns(const Json& rule, const char* field) {
  const auto list = rule.find(field);
  if (list == rule.end() || !list->is_array() || list->empty() ||
      !std::all_of(list->begin(), list->end(), [](const Json& item) { return item.is_string(); })) {
    return Invalid("\"", field, "\" must be a list of one or more strings");
  }
  auto patterns = list->get<std::vector<std::string>>();
  for (const std::string& pattern : patterns) {
    if (pattern.empty() || std::ranges::count(pattern, '*') > 1) {
      return Invalid(Quoted(pattern), " in \"", field, "\" is empty or has more than one *");
    }
  }
  return patterns;
}

absl::StatusOr<unsigned> ParseOperations(const Json& rule) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ParsePatterns(rule, "operations"));
  unsigned operations = 0;
  for (const std::string& name : names) {
    const auto* const known = std::find(kOperationNames.begin(), kOperationNames.end(), name);
    if (name != "*" && known == kOperationNames.end()) {
      return Invalid("unknown operation ", Quoted(name), "; use * or one of ",
                     absl::StrJoin(kOperationNames, ", "));
    }
    operations |= name == "*" ? kAllOperations : 1U << (known - kOperationNames.begin());
  }
  return operations;
}

absl::StatusOr<Policy::Rule> ParseRule(const Json& json) {
  if (!json.is_object()) return Invalid("a rule must be an object");
  for (const auto& field : json.items()) {
    if (field.key() != "identities" && field.key() != "keys" && field.key() != "operations") {
      return Invalid("unknown field ", Quoted(field.key()),
                     "; a rule has identities, keys and operations");
    }
  }
  Policy::Rule rule;
  ASSIGN_OR_RETURN(rule.identities, ParsePatterns(json, "identities"));
  ASSIGN_OR_RETURN(rule.operations, ParseOperations(json));
  if ((rule.operations & kKeyOperations) == 0 && !json.contains("keys")) return rule;
  ASSIGN_OR_RETURN(rule.keys, ParsePatterns(json, "keys"));
  for (const std::string& pattern : rule.keys) {
    if (!IsKeyName(absl::StrReplaceAll(pattern, {{"*", "a"}}))) {
      return Invalid("no key name can match ", Quoted(pattern),
                     "; give a name such as orders or orders-*, with no version");
    }
  }
  return rule;
}

}  // namespace

const char* OperationName(Operation operation) {
  return kOperationNames[static_cast<int>(operation)];
}

absl::StatusOr<Policy> Policy::Parse(std::string_view json) {
  ASSIGN_OR_RETURN(const Json root, ParseJson(json));
  if (!root.is_object() || root.size() != 1 || !root.contains("rules") ||
      !root["rules"].is_array()) {
    return Invalid("a policy must be an object with the one field \"rules\", a list");
  }
  Policy policy;
  for (const Json& entry : root["rules"]) {
    absl::StatusOr<Rule> rule = ParseRule(entry);
    if (!rule.ok()) {
      return Invalid("rule ", policy.rules_.size() + 1, ": ", rule.status().message());
    }
    policy.rules_.push_back(*std::move(rule));
  }
  return policy;
}

bool Policy::Knows(const Caller& caller) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) { return IsAbout(rule, caller); });
}

bool Policy::Allows(const Caller& caller, Operation operation, std::string_view key_name) const {
  return AllowsOneOf(caller, Bit(operation), key_name);
}

bool Policy::AllowsAnyUse(const Caller& caller, std::string_view key_name) const {
  return AllowsOneOf(caller, kKeyOperations, key_name);
}

bool Policy::AllowsOneOf(const Caller& caller, unsigned operations,
                         std::string_view key_name) const {
  const bool needs_key = (operations & kKeyOperations) != 0;
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (rule.operations & operations) != 0 && IsAbout(rule, caller) &&
           (!needs_key || MatchesAny(rule.keys, key_name));
  });
}

}  // namespace pqbatch
