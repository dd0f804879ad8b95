#include "loadtest/cost/locks.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/base/status.h"
#include "loadtest/cost/lock_timer.h"

namespace pqbatch::cost {
namespace {

absl::StatusOr<LockTimes*> MapNewFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  void* const mapped =
      ftruncate(file, sizeof(LockTimes)) == 0
          ? mmap(nullptr, sizeof(LockTimes), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
          : MAP_FAILED;
  close(file);
  if (mapped == MAP_FAILED) return absl::InternalError("cannot map " + path);
  return static_cast<LockTimes*>(mapped);
}

// A lock that is held for a share s of the CPU time is never free once 1 / s cores are busy.
absl::Status Report(const Lab& lab, const char* name, const Target& target, LockTimes& times,
                    const std::function<absl::Status()>& load) {
  std::vector<double> all;
  std::vector<double> busiest;
  for (uint64_t round = 0; round < lab.rounds; ++round) {
    for (LockTime& time : times) time.held_for = 0;
    ASSIGN_OR_RETURN(const double cycles, ServerTrial(target, 1, load)());
    all.push_back(0);
    busiest.push_back(0);
    for (const LockTime& time : times) {
      const double share = time.held_for * CyclesPerNanosecond() / cycles;
      all.back() += share;
      busiest.back() = std::max(busiest.back(), share);
    }
  }
  absl::PrintF("%-32s %8.2f%% %11.2f%% %16.0f\n", name, 100 * Median(all), 100 * Median(busiest),
               1 / Median(busiest));
  return absl::OkStatus();
}

}  // namespace

absl::Status Locks(const Lab& lab) {
  const std::string file = lab.directory + "/lock-times";
  ASSIGN_OR_RETURN(LockTimes* const times, MapNewFile(file));
  const auto timer = std::filesystem::canonical("/proc/self/exe").replace_filename("lock_timer.so");
  ASSIGN_OR_RETURN(const Workload workload, lab.MakeWorkload("mceliece348864f", kBatchWidth));
  ASSIGN_OR_RETURN(const Target target, lab.Serve(workload.key_dir, {},
                                                  {"LD_PRELOAD=" + timer.string(),
                                                   absl::StrCat(kLockTimesVariable, "=", file)}));
  const Client& client = target.client;
  const std::string& id = workload.key_ids[0];
  const Exchange batch = BatchExchange(id, workload.sent);
  const Exchange spread = SpreadExchange(workload.key_ids, workload.sent);
  const Exchange unary = UnaryExchange(id, workload.sent[0]);
  const Exchange message = StreamExchange(id, workload.sent[0]);
  const std::pair<const char*, std::function<absl::Status()>> loads[] = {
      {"BatchDecapsulate, 256 a call", [&] { return client.Call({&batch, 1}, 48, 8); }},
      {"The same, over 256 keys", [&] { return client.Call({&spread, 1}, 12, 4); }},
      {"Decapsulate", [&] { return client.Call({&unary, 1}, 1024, 512); }},
      {"StreamDecapsulate, 1 a message", [&] { return client.Stream(message, 2048, 512); }}};
  absl::PrintF("Time under locks with %s, as a share of the server's CPU time\n",
               workload.scheme->name());
  absl::PrintF("%-32s %9s %12s %16s\n", "", "all locks", "the busiest", "cores to fill it");
  for (const auto& [name, load] : loads) RETURN_IF_ERROR(Report(lab, name, target, *times, load));
  return absl::OkStatus();
}

}  // namespace pqbatch::cost
