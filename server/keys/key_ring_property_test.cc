// Commands change a source directory, and the files that it ever held are then copied to a served
// one, deleted and damaged, in a seeded order. A model says what may be served at each point.
#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "core/schemes/registry.h"
#include "core/simd/isa.h"
#include "keystore/key_admin.h"
#include "keystore/key_directory.h"
#include "keystore/state_file.h"
#include "server/keys/key_ring.h"
#include "util/files.h"
#include "util/testing.h"

namespace pqbatch {
namespace {

// "old" starts in format 1.
const std::string kNames[] = {"new", "old"};

// One state of a name, as the commands meant it.
struct Truth {
  uint32_t primary = 1;
  std::set<uint32_t> revoked;
};

struct File {
  std::string name;  // Of the key.
  std::string bytes;
  size_t step = 0;  // The index of the Truth that the file holds, or that it shows to exist.
};
using Files = std::map<std::string, File>;

const Scheme& MlKem() { return *FindScheme("mlkem768").value(); }

std::string Format1Key(const KeyId& id) {
  const KeyPair pair = MlKem().GenerateKey(BestIsa());
  const KeyMetadata metadata{id, MlKem().name(), absl::UnixEpoch(), Sha256({pair.public_key}),
                             Sha3_256({pair.public_key})};
  return std::string(AsText(EncodeKeyFile(metadata, pair.private_key, nullptr)));
}

class KeyRingPropertyTest : public ::testing::TestWithParam<int> {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }

  template <typename Range>
  const auto& AnyOf(const Range& range) {
    return *std::next(std::begin(range), Below(std::size(range)));
  }

  // Keeps a copy of the source, in which `name` has just come to mean `truth`.
  void Backup(const std::string& name, const Truth& truth) {
    const Files before = backups_.empty() ? Files() : backups_.back();
    const auto changed = [&](const std::string& file) {
      return !before.contains(file) || before.at(file).bytes != Contents(source_ / file);
    };
    const std::vector<std::string> listing = ListDirectory(source_.path()).value();
    const std::string state = StateFileName(name);
    if (std::ranges::count(listing, state) > 0 && changed(state)) truths_[name].push_back(truth);
    Files& files = backups_.emplace_back();
    for (const std::string& file : listing) {
      files[file] = changed(file) ? File{name, Contents(source_ / file), truths_[name].size() - 1}
                                  : before.at(file);
    }
  }

  void RunCommands(int count) {
    for (const std::string& name : kNames) truths_[name] = {Truth()};
    for (const uint32_t version : {1, 2}) {
      SetContents(source_ / KeyFileName({"old", version}), Format1Key({"old", version}));
    }
    Backup("old", {});
    SetContents(source_ / "old.state",
                EncodeStateFile({"old", kFormat1Generation, {0, 2}, {{1, {0, true}}}}));
    Backup("old", {2, {1}});
    std::map<std::string, uint32_t> versions = {{"new", 0}, {"old", 2}};
    const std::string& path = source_.path();
    for (int i = 0; i < count; ++i) {
      const std::string& name = AnyOf(kNames);
      Truth truth = truths_[name].back();
      const size_t command = versions[name] == 0 ? 0 : Below(9);
      const KeyId id{name, static_cast<uint32_t>(1 + Below(std::max(versions[name], 1U)))};
      // A command is refused for a destroyed version, and promotion for a disabled one.
      if (command < 2) {
        const KeyPair pair = MlKem().GenerateKey(BestIsa());
        versions[name] = AddKey(path, name, MlKem(), pair, nullptr, BestIsa()).value().version;
      } else if (command < 4) {
        if (PromoteKey(path, id).ok()) truth.primary = id.version;
      } else if (command < 6) {
        if (EnableKey(path, id).ok()) truth.revoked.erase(id.version);
      } else if ((command < 8 ? DisableKey(path, id) : DestroyKey(path, id)).ok()) {
        truth.revoked.insert(id.version);
      }
      Backup(name, truth);
    }
  }

  void Remove(const std::string& file) {
    std::filesystem::remove(served_ / file);
    intact_.erase(file);
  }

  void Put(const std::string& file, const File& contents) {
    Remove(file);  // Writing over a file would wait for the disk.
    SetContents(served_ / file, contents.bytes);
    intact_[file] = contents;
  }

  void Empty() {
    const std::vector<std::string> files = ListDirectory(served_.path()).value();
    for (const std::string& file : files) Remove(file);
  }

  // Draws on the first `reach` backups, so that later states keep turning up.
  void Disturb(size_t reach) {
    const Files& backup = backups_[Below(2) == 0 ? reach - 1 : Below(reach)];
    const auto& [file, contents] = AnyOf(backup);
    const std::optional<KeyId> id = ParseKeyFileName(file);
    const size_t action = Below(20);
    if (action == 0) Empty();
    if (action <= 3) {
      for (const auto& [each, of_each] : backup) Put(each, of_each);
    } else if (action <= 7) {
      Remove(file);
    } else if (action <= 9 && !contents.bytes.empty()) {
      Remove(file);
      SetContents(served_ / file, contents.bytes.substr(0, Below(contents.bytes.size())));
    } else if (action <= 11 && id && fingerprints_.contains(*id)) {
      Put(file, {id->name, Format1Key(*id)});
    } else {
      Put(file, contents);
    }
  }

  size_t StepOfStateFile(const std::string& name) const {
    const auto found = intact_.find(StateFileName(name));
    return found == intact_.end() ? 0 : found->second.step;
  }

  void ExpectAllowed(const KeyEntry& entry, size_t step) {
    const Truth& truth = truths_[entry.id.name][step];
    EXPECT_FALSE(truth.revoked.contains(entry.id.version)) << entry.id.ToString();
    EXPECT_EQ(entry.primary, entry.id.version == truth.primary) << entry.id.ToString();
  }

  void CheckRunningServer(KeyRing& ring) {
    ring.Reload().IgnoreError();
    for (const std::string& name : kNames) {
      latest_seen_[name] = std::max(latest_seen_[name], StepOfStateFile(name));
    }
    const std::shared_ptr<const KeySet> keys = ring.Snapshot();
    for (const KeyEntry& entry : keys->entries()) {
      if (entry.state != KeyState::kEnabled) continue;
      ++answers_;
      ExpectAllowed(entry, latest_seen_[entry.id.name]);
      EXPECT_TRUE(std::filesystem::exists(served_ / KeyFileName(entry.id)));
      const std::string& fingerprint = entry.key->fingerprint;
      EXPECT_EQ(fingerprints_.try_emplace(entry.id, fingerprint).first->second, fingerprint);
    }
  }

  // What a ring would start with, without the cost of its threads.
  void CheckFreshServer() {
    const KeySelection fresh = KeyHistory().Update(ReadKeyDirectory(served_.path()).value().names);
    for (const KeyEntry& entry : fresh.entries) {
      if (entry.state != KeyState::kEnabled) continue;
      const size_t step = StepOfStateFile(entry.id.name);
      ExpectAllowed(entry, step);
      for (const auto& [file, contents] : intact_) {
        EXPECT_TRUE(contents.name != entry.id.name || contents.step <= step) << file;
      }
    }
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  const TemporaryDirectory source_;
  const TemporaryDirectory served_;
  std::map<std::string, std::vector<Truth>> truths_;
  std::vector<Files> backups_;
  Files intact_;  // The whole files of `served_`.
  std::map<std::string, size_t> latest_seen_;
  std::map<KeyId, std::string> fingerprints_;
  size_t answers_ = 0;
};

TEST_P(KeyRingPropertyTest, NoOrderOfFilesUndoesARevocationOrChangesAKey) {
  constexpr size_t kRoundsPerBackup = 8;
  RunCommands(24);
  const std::unique_ptr<KeyRing> ring = KeyRing::Open({.directory = served_.path()}).value();
  for (size_t round = 0; round < kRoundsPerBackup * backups_.size() && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    for (size_t left = 1 + Below(3); left > 0; --left) Disturb(1 + round / kRoundsPerBackup);
    CheckRunningServer(*ring);
    CheckFreshServer();
  }
  EXPECT_GT(answers_, 0);

  // Once the copy is complete, nothing stays held back.
  Empty();
  for (const auto& [file, contents] : backups_.back()) Put(file, contents);
  EXPECT_TRUE(Succeeds(ring->Reload()));
  for (const auto& [file, contents] : intact_) {
    const std::optional<KeyId> id = ParseKeyFileName(file);
    if (!id) continue;
    EXPECT_NE(ring->Snapshot()->Find(id->ToString()).ok(),
              truths_[id->name].back().revoked.contains(id->version))
        << file;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, KeyRingPropertyTest, ::testing::Range(0, 16));

}  // namespace
}  // namespace pqbatch
