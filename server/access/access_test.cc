#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "server/access/audit_log.h"
#include "server/access/policy.h"

namespace pqbatch {
namespace {

using ::testing::HasSubstr;

TEST(PolicyTest, AllowsOnlyWhatOneRuleAllows) {
  const auto policy = Policy::Parse(R"({"rules": [
      // Comments are allowed.
      {"identities": ["ab*ba"], "keys": ["orders"], "operations": ["decrypt"]},
      {"identities": ["abba"], "keys": ["log-*"], "operations": ["encrypt"]},
      {"identities": ["*.org"], "operations": ["generate_ephemeral_keys"]}]})");
  ASSERT_TRUE(policy.ok()) << policy.status();
  const Caller abba{{"other", "abba"}};
  EXPECT_TRUE(policy->Allows(abba, Operation::kDecrypt, "orders"));
  EXPECT_TRUE(policy->Allows(abba, Operation::kEncrypt, "log-1"));
  EXPECT_FALSE(policy->Allows(abba, Operation::kEncrypt, "orders"));
  EXPECT_FALSE(policy->Allows(abba, Operation::kDecrypt, "orders2"));
  EXPECT_FALSE(policy->Allows(abba, Operation::kGenerateEphemeralKeys, ""));
  EXPECT_TRUE(policy->Allows({{"x.org"}}, Operation::kGenerateEphemeralKeys, ""));
  EXPECT_FALSE(policy->AllowsAnyUse({{"x.org"}}, "orders"));
  EXPECT_FALSE(policy->Knows({{"aba"}}));  // The two ends of a pattern cannot overlap.
  EXPECT_FALSE(policy->Knows({}));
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
      {in_rule(R"("identities": ["a"], "operations": ["sign"])"), "get_public_key"},
  };
  for (const auto& [text, fault] : cases) {
    EXPECT_THAT(std::string(Policy::Parse(text).status().message()), HasSubstr(fault)) << text;
  }
}

const AuditRecord kRecord{absl::UnixEpoch(), "a\"\n\xff", "unix:", "Decrypt", "k/1", 3, "OK"};

TEST(AuditLogTest, ARecordIsOneLine) {
  EXPECT_EQ(FormatAuditRecord(kRecord),
            R"({"time":"1970-01-01T00:00:00.000000Z","identity":"a\u0022\u000a\u00ff",)"
            R"("peer":"unix:","method":"Decrypt","key_id":"k/1","items":3,"code":"OK"})"
            "\n");
}

TEST(AuditLogTest, EveryRecordIsWrittenOrReportedDropped) {
  const std::string path = ::testing::TempDir() + "audit" + std::to_string(getpid());
  {
    const auto log = AuditLog::Open(path, /*buffer_bytes=*/1000);
    ASSERT_TRUE(log.ok());
    const auto record = [&] {
      for (int i = 0; i < 500; ++i) (*log)->Record(kRecord);
    };
    const std::jthread first(record);
    const std::jthread second(record);
    EXPECT_TRUE((*log)->Reopen().ok());
  }
  int written = 0;
  int dropped = 0;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.find("dropped_records") != std::string::npos) {
      dropped += std::stoi(line.substr(line.rfind(':') + 1));
    } else {
      written += line + "\n" == FormatAuditRecord(kRecord);
    }
  }
  unlink(path.c_str());
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(written + dropped, 1000);
}

}  // namespace
}  // namespace pqbatch
