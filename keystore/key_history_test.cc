#include "keystore/key_history.h"

#include <map>
#include <string>
#include <utility>

#include "util/testing.h"

namespace pqbatch {
namespace {

using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr bool kDisabled = true;
constexpr bool kEnabled = false;

// The name "k", with this state and with files for the versions 1 to `versions`.
NameFiles Files(NameState state, uint32_t versions = 2) {
  NameFiles files{std::move(state)};
  for (uint32_t version = 1; version <= versions; ++version) {
    files.keys[version] = KeyEntry{{"k", version}, "s", "f", {}, KeyState::kEnabled, false, {}};
  }
  return files;
}

// The enabled versions of "k" after the update, the primary with a star.
std::string Enabled(const KeySelection& selection) {
  std::string text;
  for (const KeyEntry& entry : selection.entries) {
    if (entry.state != KeyState::kEnabled) continue;
    text += std::to_string(entry.id.version) + (entry.primary ? "*" : "");
  }
  return text;
}

class KeyHistoryTest : public ::testing::Test {
 protected:
  std::string Update(const NameFiles& files) {
    last_ = history_.Update({{"k", files}});
    return Enabled(last_);
  }
  ::testing::AssertionResult Refused(const char* file, const char* text) {
    return Fails(last_.problems[file], StatusCode::kFailedPrecondition, text);
  }

  KeyHistory history_;
  KeySelection last_;
};

TEST_F(KeyHistoryTest, Format1StatesOnlyNarrow) {
  EXPECT_EQ(Update(Files({"k"}, 3)), "1*23");
  EXPECT_EQ(Update(Files({"k", kFormat1Generation, {0, 2}, {{1, {0, kDisabled}}}}, 3)), "2*3");
  EXPECT_THAT(last_.problems, IsEmpty());
  EXPECT_EQ(Update(Files({"k", kFormat1Generation, {0, 1}, {{3, {0, kDisabled}}}}, 3)), "2*");
  EXPECT_TRUE(Refused("k.state", "seen k/1 disabled"));
  EXPECT_EQ(Update(Files({"k", 9, {0, 2}, {{1, {9, kEnabled}}, {3, {0, kDisabled}}}}, 3)), "12*");
  EXPECT_THAT(last_.problems, IsEmpty());
}

TEST_F(KeyHistoryTest, AStateThatWasSeenIsMissedEvenByFormat1Keys) {
  EXPECT_EQ(Update(Files({"k", kFormat1Generation}, 1)), "1*");
  EXPECT_EQ(Update(Files({"k"}, 2)), "1*");
  EXPECT_TRUE(Refused("k.state", "missing"));
}

TEST_F(KeyHistoryTest, InATieDisablingWinsInEitherOrder) {
  const NameFiles disabled = Files({"k", 5, {0, 1}, {{2, {5, kDisabled}}}});
  const NameFiles enabled = Files({"k", 5, {0, 1}, {{2, {5, kEnabled}}}});
  EXPECT_EQ(Update(enabled), "1*2");
  EXPECT_EQ(Update(disabled), "1*");
  EXPECT_EQ(Update(enabled), "1*");
}

TEST_F(KeyHistoryTest, ALaterStateOfAnotherCopyUndoesNothingThatItDoesNotMention) {
  EXPECT_EQ(Update(Files({"k", 5, {4, 2}, {{1, {5, kDisabled}}}}, 3)), "2*3");
  EXPECT_EQ(Update(Files({"k", 9, {0, 1}, {{1, {3, kEnabled}}, {3, {9, kDisabled}}}}, 3)), "2*");
  EXPECT_TRUE(Refused("k.state", "`pqbatch keys enable` or `disable`"));
}

TEST_F(KeyHistoryTest, AStateThatIsNotTheLatestDisablesButEnablesNothing) {
  EXPECT_EQ(Update(Files({"k", 5, {0, 1}, {{2, {5, kDisabled}}}})), "1*");
  NameFiles behind = Files({"k", 7, {0, 1}, {{1, {7, kDisabled}}, {2, {6, kEnabled}}}}, 3);
  behind.needed_generation = 8;
  EXPECT_EQ(Update(behind), "");
  EXPECT_TRUE(Refused("k.state", "keys recover"));
  behind.state->generation = 8;
  EXPECT_EQ(Update(behind), "23");
}

TEST_F(KeyHistoryTest, ANameThatVanishesComesBackAsItWas) {
  const NameFiles latest = Files({"k", 5, {0, 1}, {{2, {5, kDisabled}}}});
  Update(latest);
  const KeySelection emptied = history_.Update({});
  EXPECT_THAT(emptied.entries, IsEmpty());
  EXPECT_THAT(emptied.missing, ElementsAre(KeyId{"k", 1}, KeyId{"k", 2}));
  EXPECT_EQ(Update(Files({"k", kFirstGeneration})), "");

  NameFiles replaced = latest;
  replaced.keys[1]->fingerprint = "g";
  EXPECT_EQ(Update(replaced), "");
  EXPECT_TRUE(Refused("k.1.key", "another key"));
  EXPECT_EQ(Update(latest), "1*");
  EXPECT_THAT(last_.missing, IsEmpty());
}

TEST_F(KeyHistoryTest, ADestroyedKeyIsNotMissedAndNeverComesBack) {
  Update(Files({"k", 5}, 1));
  Update(Files({"k", 6, {0, 1}, {}, {{1, {}}}}, 0));
  EXPECT_THAT(history_.Update({}).missing, IsEmpty());
  EXPECT_EQ(Update(Files({"k", 9, {0, 1}, {{1, {9, kEnabled}}}}, 1)), "");
  EXPECT_TRUE(Refused("k.state", "seen k/1 destroyed"));
}

TEST(FullKeyHistoryTest, TakesInNothingNewAndStillNarrows) {
  KeyHistory history(3);
  EXPECT_EQ(Enabled(history.Update({{"k", Files({"k", 5})}})), "1*2");
  KeySelection selection = history.Update(
      {{"k", Files({"k", 6, {0, 1}, {{2, {6, kDisabled}}}, {{7, {}}}}, 3)}, {"l", Files({"l"})}});
  EXPECT_EQ(Enabled(selection), "1*");
  EXPECT_EQ(selection.entries.size(), 2);
  EXPECT_TRUE(Fails(selection.problems["l.state"], StatusCode::kFailedPrecondition, "restart"));
}

}  // namespace
}  // namespace pqbatch
