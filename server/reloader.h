// Keeps what the server read from files up to date, and reports how that goes.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "server/metrics/scrape.h"
#include "util/change_detector.h"

namespace pqbatch {

// Report may be called from any thread once all sources are added; the rest from one.
class Reloader {
 public:
  // Calls `load` now, and returns its status. When it fails later, it must keep the old state.
  absl::Status Add(const char* name, std::vector<std::string> paths,
                   std::function<absl::Status()> load);

  void ReloadAll();
  // Also tries again, now and then, what failed: the cause may not have been in the files.
  void ReloadChanged();

  void Report(Scrape& scrape) const;

 private:
  struct Source {
    const char* name;
    ChangeDetector detector;
    std::function<absl::Status()> load;
    absl::Status last_result = {};  // Written under mutex_, like the counts.
    uint64_t successes = 0;
    uint64_t failures = 0;
  };

  void Record(Source& source, const absl::Status& result);

  mutable std::mutex mutex_;
  std::list<Source> sources_;
  uint64_t polls_ = 0;
};

}  // namespace pqbatch
