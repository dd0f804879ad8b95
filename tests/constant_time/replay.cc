#include "tests/constant_time/replay.h"

#include <absl/strings/str_format.h>
#include <dlfcn.h>
#include <sodium/randombytes.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "core/base/constant_time.h"
#include "tests/support/require.h"

namespace pqbatch::checks {
namespace {

// A list that outlives the child process that fills it, and keeps off the heap.
template <typename T>
class SharedList {
 public:
  SharedList()
      : shared_(static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    Require(shared_ != MAP_FAILED, "shared memory can be mapped");
  }

  std::span<T> items() const { return {shared_->items, shared_->size}; }
  void Clear() { shared_->size = 0; }

  void Append(std::span<const T> items) {
    Require(items.size() <= kCapacity - shared_->size, "a shared list has room");
    std::ranges::copy(items, shared_->items + shared_->size);
    shared_->size += items.size();
  }

 private:
  static constexpr size_t kCapacity = (size_t{32} << 20) / sizeof(T);
  struct Shared {
    size_t size;
    T items[kCapacity];
  };
  Shared* shared_;
};

enum class Secrets { kSame, kZeros, kOnes, kRandom };

// The values that passed Classify and Declassify, in order.
class Tape {
 public:
  void StartRecording() {
    entries_.Clear();
    bytes_.Clear();
    recording_ = true;
  }

  void StartReplaying(Secrets secrets) {
    recording_ = false;
    for (const Entry& entry : entries_.items()) {
      if (!entry.secret || secrets == Secrets::kSame) continue;
      uint8_t* const data = bytes_.items().data() + entry.offset;
      std::memset(data, secrets == Secrets::kOnes ? 0xff : 0, entry.size);
      if (secrets == Secrets::kRandom) randombytes_buf(data, entry.size);
    }
  }

  void Pass(MutableByteView value, bool secret) {
    if (recording_) {
      const Entry entry{bytes_.items().size(), value.size(), secret};
      entries_.Append({&entry, 1});
      bytes_.Append(value);
      return;
    }
    Require(next_ < entries_.items().size(), "a replay ends where the recording did");
    const Entry& entry = entries_.items()[next_++];
    Require(entry.size == value.size() && entry.secret == secret,
            "a replay keeps to the recording");
    std::ranges::copy(bytes_.items().subspan(entry.offset, entry.size), value.begin());
  }

 private:
  struct Entry {
    size_t offset;
    size_t size;
    bool secret;
  };

  SharedList<Entry> entries_;
  SharedList<uint8_t> bytes_;
  bool recording_ = true;
  size_t next_ = 0;  // Only children advance it.
};

struct Record {
  const char* step;
  Observation seen;
};

Tape tape;
SharedList<Record> records;  // Of the latest run.
const char* current_step = "before the first step";

bool RunInChild(const Scenario& scenario, Isa isa, ReplayWatcher& (*make_watcher)()) {
  records.Clear();
  const pid_t child = fork();
  Require(child >= 0, "fork works");
  if (child == 0) {
    scenario.run(make_watcher(), isa);
    _exit(0);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

std::string Locate(uintptr_t instruction) {
  Dl_info module{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (dladdr(reinterpret_cast<void*>(instruction), &module) == 0) return "an unknown place";
  return absl::StrFormat("`addr2line -Cfe %s %#x`", module.dli_fname,
                         instruction - reinterpret_cast<uintptr_t>(module.dli_fbase));
}

std::string Describe(const Observation& seen) {
  switch (seen.fault) {
    case Fault::kBranch:
      return "a branch depends on a secret, at " + Locate(seen.place);
    case Fault::kAddress:
      return "an address depends on a secret, at " + Locate(seen.place);
    case Fault::kDivision:
      return "a division takes a secret, at " + Locate(seen.place);
    case Fault::kStringBesideSecret:
      return absl::StrFormat("a comparison may read a secret past the string that starts with '%s'",
                             reinterpret_cast<const char*>(&seen.place));
    case Fault::kLeftOnStack:
      return absl::StrFormat("a secret stays on the stack, %d bytes down", seen.place);
    case Fault::kLeftInHeap:
      return "a secret stays in memory that is freed at " + Locate(seen.place);
    case Fault::kBrokenCheck:
      break;
  }
  return "the result is the same for all secrets";
}

// Once two runs see different places, the rest of their records cannot be paired.
std::vector<Finding> Compare(std::span<const SharedList<Record>> runs) {
  std::vector<Finding> findings;
  for (size_t i = 0; i < runs[0].items().size(); ++i) {
    const auto& [step, seen] = runs[0].items()[i];
    bool differs = false;
    for (const SharedList<Record>& run : runs.subspan(1)) {
      if (i == run.items().size() || run.items()[i].seen.place != seen.place) {
        findings.push_back({Fault::kBrokenCheck, step, "from here on, the runs differ entirely"});
        return findings;
      }
      differs |= run.items()[i].seen.value != seen.value;
    }
    // ExpectSecret's observations are the ones that have to differ.
    if (differs != (seen.fault == Fault::kBrokenCheck)) {
      findings.push_back({seen.fault, step, Describe(seen)});
    }
  }
  return findings;
}

}  // namespace

void ReplayWatcher::Step(const char* name, const std::function<void()>& operation) {
  current_step = name;
  Run(operation);
}

void ReplayWatcher::ExpectSecret(ByteView bytes) {
  Observe({Fault::kBrokenCheck, 0, Digest(bytes)});
}

void ReplayWatcher::Observe(const Observation& observation) {
  const Record record{current_step, observation};
  records.Append({&record, 1});
}

std::vector<Finding> CompareReplays(const Scenario& scenario, Isa isa,
                                    ReplayWatcher& (*make_watcher)()) {
  constexpr Secrets kReplays[] = {Secrets::kSame, Secrets::kZeros, Secrets::kOnes,
                                  Secrets::kRandom};
  static SharedList<Record> runs[std::size(kReplays)];
  static ReplayWatcher idle;
  tape.StartRecording();
  bool finished = RunInChild(scenario, isa, []() -> ReplayWatcher& { return idle; });
  // Nothing in this loop may allocate: the replays must inherit one and the same heap.
  for (size_t i = 0; i < std::size(kReplays); ++i) {
    tape.StartReplaying(kReplays[i]);
    finished &= RunInChild(scenario, isa, make_watcher);
    runs[i].Clear();
    runs[i].Append(records.items());
  }
  std::vector<Finding> findings = Compare(runs);
  if (!finished) findings.push_back({Fault::kBrokenCheck, "some step", "a run crashed"});
  std::ranges::stable_sort(findings, {}, &Finding::fault);  // A branch explains the rest.
  return findings;
}

uint64_t Digest(ByteView bytes) { return std::hash<std::string_view>()(AsText(bytes)); }

}  // namespace pqbatch::checks

// No caller passes memory that is really constant.
void pqbatch::Classify(const void* data, size_t size) {
  checks::tape.Pass({static_cast<uint8_t*>(const_cast<void*>(data)), size}, /*secret=*/true);
}

void pqbatch::Declassify(const void* data, size_t size) {
  checks::tape.Pass({static_cast<uint8_t*>(const_cast<void*>(data)), size}, /*secret=*/false);
}
