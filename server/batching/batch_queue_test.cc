#include "server/batching/batch_queue.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <list>
#include <tuple>

namespace pqbatch::batching {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using namespace std::chrono_literals;

struct IdlePart : Part {
  void Run(std::span<const Slice> /*batch*/) override {}
};

struct IdleJob : Job {
  void Done(Outcome /*outcome*/, size_t /*dropped_items*/) override {}
  std::list<IdlePart> storage;
};

struct Share {
  int lane;
  size_t items;
  size_t bytes = 0;
};

using Taken = std::tuple<const Part*, size_t, size_t>;

// Batches are 4 wide, and the queue holds 100 items and 1,000 bytes.
class BatchQueueTest : public ::testing::Test {
 protected:
  Job& Make(std::initializer_list<Share> shares, uint64_t caller = 0) {
    IdleJob& job = jobs_.emplace_back();
    job.caller = caller;
    for (const Share& share : shares) {
      Part& part = job.storage.emplace_back();
      part.lane.kind = share.lane;
      part.width = 4;
      part.items = share.items;
      part.bytes = share.bytes;
      job.parts.push_back(&part);
    }
    return job;
  }

  bool Admits(std::initializer_list<Share> shares, uint64_t caller = 0) {
    return queue_.Admit(Make(shares, caller)).ok();
  }

  Job& Queue(std::initializer_list<Share> shares, Time deadline = Time::max()) {
    Job& job = Make(shares);
    job.deadline = deadline;
    EXPECT_TRUE(queue_.Admit(job).ok());
    for (Part* part : job.parts) queue_.Start(*part, now_, done_);
    return job;
  }

  std::vector<Taken> Take() {
    std::vector<Taken> taken;
    if (!queue_.Take(now_, batch_, done_)) return taken;
    for (const Slice& slice : batch_.slices)
      taken.emplace_back(slice.part, slice.begin, slice.count);
    return taken;
  }

  static Taken Of(const Job& job, size_t begin, size_t count, size_t part = 0) {
    return {job.parts[part], begin, count};
  }

  BatchQueue queue_{{100, 1000}, 0s};
  Time now_ = Time() + 1h;
  std::list<IdleJob> jobs_;
  std::vector<Job*> done_;
  Batch batch_;
};

TEST_F(BatchQueueTest, CallsShareABatchAndALargeOneSpreads) {
  Job& small = Queue({{1, 1}});
  Job& large = Queue({{1, 5}});
  EXPECT_THAT(Take(), ElementsAre(Of(small, 0, 1), Of(large, 0, 3)));
  const Batch first = batch_;
  EXPECT_THAT(Take(), ElementsAre(Of(large, 3, 2)));
  queue_.Complete(batch_, done_);
  EXPECT_THAT(done_, IsEmpty());
  queue_.Complete(first, done_);
  EXPECT_THAT(done_, ElementsAre(&small, &large));
  EXPECT_THAT(Take(), IsEmpty());
}

TEST_F(BatchQueueTest, LanesTakeTurns) {
  Job& busy = Queue({{1, 12}});
  Job& quiet = Queue({{2, 1}});
  EXPECT_THAT(Take(), ElementsAre(Of(busy, 0, 4)));
  EXPECT_THAT(Take(), ElementsAre(Of(quiet, 0, 1)));
  EXPECT_THAT(Take(), ElementsAre(Of(busy, 4, 4)));
}

TEST_F(BatchQueueTest, OnlyANewOrNewlyFullLaneNeedsAWorkerWoken) {
  std::vector<bool> woke;
  for (const Share share : {Share{1, 1}, {1, 2}, {2, 1}, {1, 2}, {1, 4}}) {
    Job& job = Make({share});
    ASSERT_TRUE(queue_.Admit(job).ok());
    woke.push_back(queue_.Start(*job.parts[0], now_, done_));
  }
  EXPECT_THAT(woke, ElementsAre(true, false, true, true, false));
}

TEST_F(BatchQueueTest, ABatchWaitsUntilItIsFullOrOld) {
  queue_.set_max_delay(200us);
  Job& lone = Queue({{1, 3}});
  EXPECT_EQ(queue_.NextDue(), now_ + 200us);
  now_ += 199us;
  EXPECT_THAT(Take(), IsEmpty());
  Job& full = Queue({{2, 4}});
  EXPECT_THAT(Take(), ElementsAre(Of(full, 0, 4)));
  now_ += 1us;
  EXPECT_THAT(Take(), ElementsAre(Of(lone, 0, 3)));
  EXPECT_THAT(batch_.waits, ElementsAre(200us));
  EXPECT_EQ(queue_.NextDue(), Time::max());
}

TEST_F(BatchQueueTest, DropsAJobAtItsDeadlineAndNotBefore) {
  Job& late = Queue({{1, 1}, {2, 1}}, now_ + 200us);
  Job& timely = Queue({{1, 1}}, now_ + 201us);
  now_ += 200us;
  EXPECT_THAT(Take(), ElementsAre(Of(timely, 0, 1)));
  EXPECT_THAT(done_, ElementsAre(&late));
  EXPECT_THAT(Take(), IsEmpty());
  EXPECT_EQ(queue_.load().items, 0);
}

TEST_F(BatchQueueTest, ACancelledJobEndsOnceAfterItsRunningItems) {
  Job& job = Queue({{1, 10}});
  EXPECT_THAT(Take(), ElementsAre(Of(job, 0, 4)));
  queue_.Cancel(job, done_);
  EXPECT_EQ(queue_.load().items, 0);
  EXPECT_THAT(done_, IsEmpty());
  queue_.Complete(batch_, done_);
  queue_.Cancel(job, done_);
  EXPECT_THAT(done_, ElementsAre(&job));
}

TEST_F(BatchQueueTest, ACancelledJobWaitsForAllItsPartsToStart) {
  Job& job = Make({{1, 1}, {2, 1}});
  queue_.Cancel(job, done_);
  ASSERT_TRUE(queue_.Admit(job).ok());
  queue_.Start(*job.parts[0], now_, done_);
  EXPECT_THAT(done_, IsEmpty());
  queue_.Start(*job.parts[1], now_, done_);
  EXPECT_THAT(done_, ElementsAre(&job));
  EXPECT_THAT(Take(), IsEmpty());
}

TEST_F(BatchQueueTest, SharesOfTheCapacity) {
  EXPECT_TRUE(Admits({{1, 49}}, 1));
  EXPECT_FALSE(Admits({{1, 2}}, 1));
  EXPECT_TRUE(Admits({{1, 1}}, 1));  // Half for a caller in a lane.
  EXPECT_FALSE(Admits({{1, 26}}, 2));
  EXPECT_FALSE(Admits({{2, 26}}, 1));
  EXPECT_TRUE(Admits({{1, 25}}, 2));  // Three quarters for a lane,
  EXPECT_TRUE(Admits({{2, 24}}, 1));  // or for a caller.
  EXPECT_FALSE(Admits({{3, 2}}, 3));
  EXPECT_TRUE(Admits({{3, 1}}, 3));
  EXPECT_EQ(queue_.load().items, 100);
}

TEST_F(BatchQueueTest, AJobIsAdmittedWholeOrNotAtAll) {
  EXPECT_FALSE(Admits({{1, 101}}));
  EXPECT_TRUE(Admits({{1, 60}}));  // More than a share, but the share was empty.
  EXPECT_FALSE(Admits({{2, 1}, {1, 1}}));
  EXPECT_EQ(queue_.load().items, 60);
}

TEST_F(BatchQueueTest, BytesAreHeldUntilTheReplyHasLeft) {
  Job& job = Queue({{1, 1, 400}});
  Take();
  queue_.Complete(batch_, done_);
  EXPECT_FALSE(Admits({{1, 1, 101}}));
  queue_.Release(job);
  EXPECT_EQ(queue_.load().bytes, 0);
  EXPECT_TRUE(Admits({{1, 1, 1000}}));
}

}  // namespace
}  // namespace pqbatch::batching
