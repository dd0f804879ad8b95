#include "server/access/policy.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

namespace pqbatch {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::json;

constexpr PolicyOperation kOperations[] = {{"decrypt", true}, {"encrypt", true}, {"mint", false}};

absl::StatusOr<Policy> Parse(const std::string& json) { return Policy::Parse(json, kOperations); }

TEST(PolicyTest, AllowsOnlyWhatOneRuleAllows) {
  const auto policy = Parse(R"({"rules": [
      // Comments are allowed.
      {"identities": ["ab*ba"], "keys": ["orders"], "operations": ["decrypt"]},
      {"identities": ["abba"], "keys": ["log-*"], "operations": ["encrypt"]},
      {"identities": ["*.org"], "operations": ["mint"]},
      {"identities": ["*.org"], "keys": ["*"], "operations": ["mint"]}]})");
  ASSERT_TRUE(policy.ok()) << policy.status();
  const Grants abba = policy->For({{"other", "abba"}});
  EXPECT_TRUE(abba.Allows("decrypt", "orders"));
  EXPECT_TRUE(abba.Allows("encrypt", "log-1"));
  EXPECT_FALSE(abba.Allows("encrypt", "orders"));
  EXPECT_FALSE(abba.Allows("decrypt", "orders2"));
  EXPECT_FALSE(abba.Allows("mint", ""));
  EXPECT_FALSE(abba.Allows("sign", "orders"));
  EXPECT_TRUE(policy->For({{"x.org"}}).Allows("mint", ""));
  EXPECT_FALSE(policy->For({{"x.org"}}).AllowsAnyUse("orders"));
  EXPECT_TRUE(policy->For({{"aba"}}).empty());  // The two ends of a pattern cannot overlap.
  EXPECT_TRUE(policy->For({}).empty());
  EXPECT_FALSE(Grants().Allows("mint", ""));
  EXPECT_FALSE(Grants().AllowsAnyUse("orders"));
}

TEST(PolicyTest, AStarKeepsToItsPartOfAnIdentity) {
  const std::tuple<const char*, const char*, bool> cases[] = {
      {"*", "spiffe://example.org/a/b", true},
      {"*.example.org", "a.b.example.org", true},
      {"*.example.org", "spiffe://other/x.example.org", false},
      {"*.example.org", "spiffe://x.example.org", false},
      {"*.example.org", "urn:x.example.org", false},
      {"*.example.org", "other/x.example.org", false},
      {"*.example.org", "user@x.example.org", false},
      {"*@example.org", "user@example.org", true},
      {"web-*", "web-1.example.org", true},
      {"web-*", "web-x://other/", false},
      {"spiffe://*", "spiffe://example.org/a/b", true},
      {"spiffe://example.org/*", "spiffe://example.org/a/b", true},
      {"spiffe://example.org/*/web", "spiffe://example.org/a/b/web", true},
      {"spiffe://*.example.org/web", "spiffe://eu.example.org/web", true},
      {"spiffe://*.example.org/web", "spiffe://other/x.example.org/web", false},
      {"spiffe://eu*.example.org", "spiffe://eu/.example.org", false},
      {"spiffe:*.example.org", "spiffe://other/x.example.org", false},
      {"https://*.example.org", "https://other?.example.org", false},
      {"https://*.example.org", "https://other#.example.org", false},
      {"https://api.*.org", "https://api.x@other.org", false},
      {"urn:example:*", "urn:example:a:b/c", true},
  };
  for (const auto& [pattern, name, matches] : cases) {
    const Json rule = {{"identities", {pattern}}, {"operations", {"mint"}}};
    const auto policy = Parse(R"({"rules": [)" + rule.dump() + "]}");
    EXPECT_EQ(policy->For({{name}}).Allows("mint", ""), matches) << pattern << " " << name;
  }
}

bool MatchesAny(const Json& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
    const size_t star = pattern.find('*');
    if (star == std::string::npos) return pattern == name;
    return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
           name.ends_with(pattern.substr(star + 1));
  });
}

TEST(PolicyTest, AgreesWithReadingEveryRule) {
  std::mt19937 random(1);
  const auto name = [&] {
    std::string text(3 + random() % 4, ' ');
    for (char& letter : text) letter = "ab"[random() % 2];
    return text;
  };
  const auto pattern = [&] {
    std::string text = name();
    return random() % 3 == 0 ? text : text.replace(random() % text.size(), random() % 3, "*");
  };
  int allowed = 0;
  for (int round = 0; round < 40; ++round) {
    Json rules = Json::array();
    for (int i = 0; i < 5 * round; ++i) {
      rules.push_back({{"identities", Json::array({pattern(), pattern()})},
                       {"keys", Json::array({pattern(), pattern()})},
                       {"operations", {random() % 2 == 0 ? "decrypt" : "encrypt"}}});
    }
    const auto policy = Parse(R"({"rules": )" + rules.dump() + "}");
    ASSERT_TRUE(policy.ok()) << policy.status();
    for (int trial = 0; trial < 100; ++trial) {
      const std::string caller = name();
      const std::string key = name();
      const bool expected = std::any_of(rules.begin(), rules.end(), [&](const Json& rule) {
        return rule["operations"][0] == "decrypt" && MatchesAny(rule["identities"], caller) &&
               MatchesAny(rule["keys"], key);
      });
      ASSERT_EQ(policy->For({{caller}}).Allows("decrypt", key), expected) << caller << " " << key;
      allowed += expected;
    }
  }
  EXPECT_THAT(allowed, ::testing::AllOf(::testing::Gt(400), ::testing::Lt(3600)));
}

TEST(PolicyTest, ErrorsNameTheFault) {
  const auto in_rule = [](const std::string& fields) { return R"({"rules": [{)" + fields + "}]}"; };
  const std::string start = R"("identities": ["a"], "operations": ["*"])";
  const std::pair<std::string, const char*> cases[] = {
      {"", "not valid JSON"},
      {"[]", "\"rules\""},
      {R"({"rules": [], "deny": []})", "\"rules\""},
      {R"({"rules": [], "rules": []})", "twice"},
      {R"({"rules": [1]})", "rule 1"},
      {in_rule(start), "\"keys\""},
      {in_rule(start + R"(, "keys": "orders")"), "list"},
      {in_rule(start + R"(, "keys": ["orders/1"])"), "no version"},
      {in_rule(start + R"(, "keys": ["*a*"])"), "more than one"},
      {in_rule(start + R"(, "keys": ["a"], "effect": "deny")"), "'effect'"},
      {in_rule(R"("identities": ["a"], "operations": ["sign"])"), "decrypt, encrypt"},
      {std::string(9, '['), "nested more than 8 deep"},
      {std::string(2'000'001, '\n'), "line breaks"},
  };
  for (const auto& [text, fault] : cases) {
    EXPECT_THAT(std::string(Parse(text).status().message()), HasSubstr(fault)) << text;
  }
}

}  // namespace
}  // namespace pqbatch
