#include "server/keys/key_ring.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/schemes/registry.h"
#include "core/simd/isa.h"
#include "keystore/key_admin.h"
#include "keystore/key_directory.h"
#include "keystore/key_forms.h"
#include "util/testing.h"

namespace pqbatch {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using ::testing::ElementsAre;

absl::StatusOr<KeyId> Add(const std::string& directory, const std::string& name,
                          const char* scheme_name = "mlkem768",
                          const WrappingKey* wrapping_key = nullptr) {
  const Scheme& scheme = *FindScheme(scheme_name).value();
  return AddKey(directory, name, scheme, scheme.GenerateKey(BestIsa()), wrapping_key, BestIsa());
}

void Damage(const std::string& path) {
  std::string contents = Contents(path);
  contents[contents.size() / 2] ^= 1;
  SetContents(path, contents);
}

std::vector<std::string> Ids(std::span<const KeyEntry> entries) {
  std::vector<std::string> ids;
  for (const KeyEntry& entry : entries) ids.push_back(entry.id.ToString());
  return ids;
}

class KeyRingTest : public ::testing::Test {
 protected:
  KeyRingTest() {
    for (const char* name : {"orders", "orders", "logs"}) Add(path_, name).value();
  }

  void Open() { ring_ = KeyRing::Open(options_).value(); }
  absl::StatusOr<StoredKeyPtr> Find(const char* id, const std::string& fingerprint = "") {
    return ring_->Snapshot()->Find(id, fingerprint);
  }
  absl::StatusOr<StoredKeyPtr> Primary(const char* name) {
    return ring_->Snapshot()->FindOrPrimary(name);
  }

  const TemporaryDirectory directory_;
  const std::string path_ = directory_.path();
  KeyRingOptions options_{.directory = path_};
  std::unique_ptr<KeyRing> ring_;
};

TEST_F(KeyRingTest, FindsByFullIdAndPin) {
  Open();
  const StoredKeyPtr key = Find("orders/2").value();
  EXPECT_EQ(key->id, "orders/2");
  EXPECT_TRUE(Succeeds(Find("orders/2", key->fingerprint)));
  EXPECT_TRUE(Fails(Find("orders/1", key->fingerprint), StatusCode::kFailedPrecondition));
  EXPECT_TRUE(Fails(Find("orders/2", "abc"), StatusCode::kInvalidArgument, "64 hex"));
  EXPECT_TRUE(Fails(Find("orders"), StatusCode::kInvalidArgument, "bare name"));
  EXPECT_TRUE(Fails(Find("orders/3"), StatusCode::kNotFound));
  EXPECT_TRUE(Fails(Primary("order"), StatusCode::kNotFound));
}

TEST_F(KeyRingTest, ListsInNumericOrderAndPages) {
  for (int i = 3; i <= 10; ++i) Add(path_, "orders").value();
  Open();
  const std::shared_ptr<const KeySet> keys = ring_->Snapshot();
  EXPECT_EQ(Ids(keys->entries()).front(), "logs/1");
  EXPECT_THAT(Ids(keys->EntriesAfter({"orders", 8})), ElementsAre("orders/9", "orders/10"));
  EXPECT_EQ(keys->EntriesAfter({"m", 1}).size(), 10);
}

TEST_F(KeyRingTest, ThePrimaryMovesOnlyByPromotionAndNeverFallsBack) {
  Open();
  EXPECT_EQ(Primary("orders").value()->id, "orders/1");
  ASSERT_TRUE(Succeeds(PromoteKey(path_, {"orders", 2})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_EQ(Primary("orders").value()->id, "orders/2");

  ASSERT_TRUE(Succeeds(DisableKey(path_, {"orders", 2})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Fails(Primary("orders"), StatusCode::kFailedPrecondition, "disabled"));
  EXPECT_TRUE(Fails(Find("orders/2"), StatusCode::kFailedPrecondition, "disabled"));
  EXPECT_TRUE(Fails(PromoteKey(path_, {"orders", 2}), StatusCode::kFailedPrecondition));

  ASSERT_TRUE(Succeeds(EnableKey(path_, {"orders", 2})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_EQ(Primary("orders").value()->id, "orders/2");

  ASSERT_TRUE(Succeeds(DestroyKey(path_, {"orders", 2})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Fails(Primary("orders"), StatusCode::kFailedPrecondition, "destroyed"));
  EXPECT_TRUE(Fails(Find("orders/2"), StatusCode::kNotFound, "destroyed"));
  EXPECT_TRUE(Fails(EnableKey(path_, {"orders", 2}), StatusCode::kNotFound));
}

TEST_F(KeyRingTest, ADestroyedKeyStaysGoneAndItsNumberIsSpent) {
  const std::string backup = Contents(directory_ / "orders.2.key");
  ASSERT_TRUE(Succeeds(DestroyKey(path_, {"orders", 2})));
  EXPECT_FALSE(fs::exists(directory_ / "orders.2.key"));
  EXPECT_EQ(Add(path_, "orders").value().version, 3);
  SetContents(directory_ / "orders.2.key", backup);
  Open();
  EXPECT_TRUE(Fails(Find("orders/2"), StatusCode::kNotFound));
  ASSERT_TRUE(Succeeds(DestroyKey(path_, {"orders", 2})));
  EXPECT_FALSE(fs::exists(directory_ / "orders.2.key"));
}

TEST_F(KeyRingTest, AReloadKeepsUnchangedKeysAndLetsGoOfOthers) {
  Open();
  const StoredKeyPtr kept = Find("orders/1").value();
  const std::weak_ptr<const StoredKey> gone = Find("logs/1").value();
  Add(path_, "orders").value();
  ASSERT_TRUE(Succeeds(DestroyKey(path_, {"logs", 1})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Succeeds(Find("orders/3")));
  EXPECT_EQ(Find("orders/1").value(), kept);
  EXPECT_TRUE(gone.expired());
}

TEST_F(KeyRingTest, ABadFileFailsTheReloadAndHoldsUpNothingElse) {
  Open();
  const StoredKeyPtr served = Find("logs/1").value();
  Add(path_, "new").value();
  Damage(directory_ / "logs.1.key");
  EXPECT_TRUE(Fails(ring_->Reload(), StatusCode::kDataLoss, "logs.1.key"));
  EXPECT_TRUE(Succeeds(Find("new/1")));
  fs::remove(directory_ / "logs.1.key");
  Add(path_, "logs").value();
  EXPECT_TRUE(Fails(ring_->Reload(), StatusCode::kFailedPrecondition, "another key"));
  EXPECT_EQ(Find("logs/1").value(), served);
}

TEST_F(KeyRingTest, ADirectoryThatCannotBeListedChangesNothing) {
  Open();
  const std::shared_ptr<const KeySet> before = ring_->Snapshot();
  fs::remove_all(path_);
  EXPECT_TRUE(Fails(ring_->Reload(), StatusCode::kNotFound, path_));
  EXPECT_EQ(ring_->Snapshot(), before);
}

TEST_F(KeyRingTest, LetsGoOfAKeyWhoseFileVanished) {
  Open();
  const std::weak_ptr<const StoredKey> gone = Find("logs/1").value();
  fs::remove(directory_ / "logs.1.key");
  EXPECT_TRUE(Fails(ring_->Reload(), StatusCode::kNotFound, "logs/1"));
  EXPECT_TRUE(gone.expired());
  EXPECT_EQ(ring_->stats().missing_keys, 1);
}

TEST_F(KeyRingTest, SkipsDamagedAndRenamedFilesAndStillReloads) {
  Damage(directory_ / "orders.2.key");
  fs::copy_file(directory_ / "logs.1.key", directory_ / "logs.2.key");
  Open();
  EXPECT_THAT(Ids(ring_->Snapshot()->entries()), ElementsAre("logs/1", "orders/1"));
  EXPECT_EQ(ring_->stats().skipped_files, 2);
  EXPECT_TRUE(Fails(PromoteKey(path_, {"orders", 2}), StatusCode::kDataLoss, "orders.2.key"));
  EXPECT_EQ(Add(path_, "orders").value().version, 3);
  ASSERT_TRUE(Succeeds(DestroyKey(path_, {"orders", 2})));
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Succeeds(Find("orders/3")));
  EXPECT_EQ(ring_->stats().skipped_files, 1);
}

TEST_F(KeyRingTest, ADamagedStateHidesItsNameAndBlocksChanges) {
  ASSERT_TRUE(Succeeds(DisableKey(path_, {"orders", 1})));
  Damage(directory_ / "orders.state");
  Open();
  EXPECT_THAT(Ids(ring_->Snapshot()->entries()), ElementsAre("logs/1"));
  EXPECT_TRUE(Fails(Add(path_, "orders"), StatusCode::kDataLoss, "orders.state"));
  EXPECT_TRUE(Fails(EnableKey(path_, {"orders", 1}), StatusCode::kDataLoss, "orders.state"));
}

TEST_F(KeyRingTest, NeedsTheWrappingKeyToStart) {
  const WrappingKey wrapping_key(Bytes(32, 7));
  Add(path_, "vault", "mlkem768", &wrapping_key).value();
  EXPECT_TRUE(Fails(KeyRing::Open(options_), StatusCode::kUnauthenticated, "vault.1.key"));
  options_.wrapping_keys = {wrapping_key};
  Open();
  EXPECT_TRUE(Succeeds(PrepareStoredKey(*Find("vault/1").value(), BestIsa())));
}

TEST_F(KeyRingTest, ServesSingleUseKeysOnlyWhenAllowed) {
  Open();
  Add(path_, "once", "bikel1").value();
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Fails(Find("once/1"), StatusCode::kNotFound));
  options_.allow_single_use_keys = true;
  Open();
  EXPECT_TRUE(Succeeds(Find("once/1")));
}

TEST_F(KeyRingTest, FollowsKubernetesLinkBeforeTheVisibleOnesCatchUp) {
  const TemporaryDirectory mount;
  fs::copy(path_, mount / "..v1");
  fs::create_symlink("..v1", mount / "..data");
  options_.directory = mount.path();
  Open();
  EXPECT_TRUE(Succeeds(Find("orders/2")));
  Add(path_, "orders").value();
  fs::copy(path_, mount / "..v2");
  fs::create_symlink("..v2", mount / "..data_tmp");
  fs::rename(mount / "..data_tmp", mount / "..data");
  ASSERT_TRUE(Succeeds(ring_->Reload()));
  EXPECT_TRUE(Succeeds(Find("orders/3")));
}

TEST_F(KeyRingTest, StoresNoPairThatFailsItsRoundTrip) {
  const Scheme& scheme = *FindScheme("mlkem768").value();
  const KeyPair mixed{scheme.GenerateKey(BestIsa()).public_key,
                      scheme.GenerateKey(BestIsa()).private_key};
  EXPECT_TRUE(Fails(AddKey(path_, "mixed", scheme, mixed, nullptr, BestIsa()),
                    StatusCode::kInvalidArgument, "round trip"));
  EXPECT_FALSE(fs::exists(directory_ / "mixed.1.key"));
}

}  // namespace
}  // namespace pqbatch
