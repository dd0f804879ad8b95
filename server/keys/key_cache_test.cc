#include "server/keys/key_cache.h"

#include <atomic>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "util/testing.h"

namespace pqbatch {
namespace {

using absl::StatusCode;
using Answer = absl::StatusOr<KeyCache::Value>;

constexpr size_t kPreparedBytes = 100;
constexpr uint8_t kBroken = 0xbb;  // A private key that decapsulates wrongly.
constexpr uint8_t kSlow = 0x55;    // One on which all work waits for Release().

// Its private key, public key and secret are one and the same byte.
class FakeScheme : public Scheme {
 public:
  FakeScheme() : Scheme({"fake", "", 1, 1, 1, 1, 1}) {}

  void Release() { release_.set_value(); }
  int preparations() const { return preparations_; }

  std::vector<KeyPair> DoGenerateKeys(ByteView /*seeds*/, Isa /*isa*/) const override { return {}; }
  absl::StatusOr<Bytes> DoDerivePublicKey(ByteView key, Isa /*isa*/) const override {
    if (key[0] == kSlow) released_.wait();
    return Bytes{key[0]};
  }
  absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                         Isa /*isa*/) const override {
    ++preparations_;
    return std::make_unique<Prepared>(key.bytes[0] == kBroken ? 0 : key.bytes[0]);
  }
  Encapsulation DoEncapsulate(ByteView key, Isa /*isa*/) const override { return {{0}, {key[0]}}; }

 private:
  struct Prepared : PreparedKey {
    explicit Prepared(uint8_t byte) : secret(byte) {}
    void Decapsulate(std::span<const ByteView> /*in*/, MutableByteView out) const override {
      out[0] = secret;
    }
    size_t memory_bytes() const override { return kPreparedBytes; }
    uint8_t secret;
  };

  mutable std::atomic<int> preparations_ = 0;
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future();
};

class KeyCacheTest : public ::testing::Test {
 protected:
  StoredKeyPtr Key(uint8_t byte, uint8_t public_byte) {
    const Bytes public_key{public_byte};
    auto key = std::make_shared<const StoredKey>(StoredKey{
        "k/1", "k", &scheme_, Fingerprint(Sha256({public_key})), Sha3_256({public_key}), {byte}});
    keys_.insert(key);
    cache_->SetKeys(keys_);
    return key;
  }
  StoredKeyPtr Key(uint8_t byte) { return Key(byte, byte); }

  std::future<Answer> Ask(const StoredKeyPtr& key, KeyCache::Form form = KeyCache::kPrepared) {
    const auto answer = std::make_shared<std::promise<Answer>>();
    cache_->Get(key, form, [answer](Answer value) { answer->set_value(std::move(value)); });
    return answer->get_future();
  }

  // Prepares the key, and waits until only the cache holds the result.
  void Prepare(const StoredKeyPtr& key) {
    const std::weak_ptr<const void> value = Ask(key).get().value();
    while (value.use_count() > 1) std::this_thread::yield();
  }

  bool Cached(const StoredKeyPtr& key) {
    return cache_->Find(*key, KeyCache::kPrepared) != nullptr;
  }

  FakeScheme scheme_;
  std::unordered_set<StoredKeyPtr> keys_;
  std::unique_ptr<KeyCache> cache_ = std::make_unique<KeyCache>(2 * kPreparedBytes, Isa::kPortable);
};

TEST_F(KeyCacheTest, CallersShareOnePreparation) {
  const StoredKeyPtr key = Key(kSlow);
  std::future<Answer> first = Ask(key);
  std::future<Answer> second = Ask(key);
  EXPECT_FALSE(Cached(key));
  scheme_.Release();
  const KeyCache::Value value = first.get().value();
  EXPECT_EQ(second.get().value(), value);
  EXPECT_EQ(cache_->Find(*key, KeyCache::kPrepared), value);
  EXPECT_EQ(scheme_.preparations(), 1);
}

TEST_F(KeyCacheTest, SlowKeysHoldUpNoOther) {
  std::vector<std::future<Answer>> slow;
  slow.push_back(Ask(Key(kSlow)));
  for (int i = 0; i < 8; ++i) slow.push_back(Ask(Key(kSlow), KeyCache::kPublic));
  EXPECT_TRUE(Succeeds(Ask(Key(1)).get()));
  scheme_.Release();
  for (std::future<Answer>& answer : slow) EXPECT_TRUE(Succeeds(answer.get()));
}

TEST_F(KeyCacheTest, EvictsTheLeastRecentlyUsed) {
  const StoredKeyPtr a = Key(1), b = Key(2), c = Key(3);
  Prepare(a);
  Prepare(b);
  EXPECT_TRUE(Cached(a));
  Prepare(c);
  EXPECT_FALSE(Cached(b));
  EXPECT_TRUE(Cached(a));
  EXPECT_TRUE(Cached(c));
  EXPECT_EQ(cache_->stats().bytes, 2 * kPreparedBytes);
  EXPECT_EQ(cache_->stats().misses, 3);
  EXPECT_EQ(cache_->stats().evictions, 1);
}

TEST_F(KeyCacheTest, TakesBackAnEvictedKeyThatIsStillInUse) {
  const StoredKeyPtr key = Key(1);
  const KeyCache::Value held = Ask(key).get().value();
  Prepare(Key(2));
  Prepare(Key(3));
  EXPECT_EQ(cache_->stats().evictions, 1);
  EXPECT_EQ(cache_->Find(*key, KeyCache::kPrepared), held);
  EXPECT_EQ(cache_->stats().bytes, 2 * kPreparedBytes);
}

TEST_F(KeyCacheTest, ServesAKeyThatIsLargerThanTheCache) {
  cache_ = std::make_unique<KeyCache>(kPreparedBytes - 1, Isa::kPortable);
  EXPECT_TRUE(Succeeds(Ask(Key(1)).get()));
  EXPECT_EQ(cache_->stats().bytes, 0);
}

TEST_F(KeyCacheTest, RefusesAKeyThatFailsItsRoundTripAndRemembers) {
  const StoredKeyPtr key = Key(kBroken);
  for (int i = 0; i < 2; ++i)
    EXPECT_TRUE(Fails(Ask(key).get(), StatusCode::kDataLoss, "round trip"));
  EXPECT_FALSE(Cached(key));
  EXPECT_EQ(scheme_.preparations(), 1);
}

TEST_F(KeyCacheTest, APublicKeyWithAnotherHashStopsDecapsulationToo) {
  const StoredKeyPtr key = Key(1, 2);
  const KeyCache::Value held = Ask(key).get().value();
  EXPECT_TRUE(Fails(Ask(key, KeyCache::kPublic).get(), StatusCode::kDataLoss, "hash"));
  EXPECT_FALSE(Cached(key));
  EXPECT_TRUE(Fails(Ask(key).get(), StatusCode::kDataLoss, "hash"));
}

TEST_F(KeyCacheTest, KeepsNothingOfAKeyThatLeft) {
  const StoredKeyPtr key = Key(1);
  Prepare(key);
  cache_->SetKeys({});
  EXPECT_EQ(cache_->stats().bytes, 0);
  EXPECT_TRUE(Succeeds(Ask(key).get())) << "a call that began earlier still finishes";
  EXPECT_FALSE(Cached(key));
  EXPECT_EQ(cache_->stats().bytes, 0);
}

TEST_F(KeyCacheTest, AnswersEveryWaiterWhenItEnds) {
  std::vector<std::future<Answer>> answers(50);
  for (std::future<Answer>& answer : answers) answer = Ask(Key(kSlow));
  scheme_.Release();
  cache_.reset();
  for (std::future<Answer>& answer : answers) {
    EXPECT_THAT(answer.get().status().code(),
                ::testing::AnyOf(StatusCode::kOk, StatusCode::kUnavailable));
  }
}

}  // namespace
}  // namespace pqbatch
