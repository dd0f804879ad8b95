// Notices, by polling, that files have changed. Polling works on every file system.
#pragma once

#include <string>
#include <vector>

namespace pqbatch {

// Not thread-safe. Make it before the first reading of the files, and call Changed() before each
// later one, so that no change falls between the two.
class ChangeDetector {
 public:
  // Each path is a file or a directory, and need not exist. A directory stands for its entries,
  // hidden ones aside. Symbolic links are followed, so Kubernetes's swap of ..data is a change.
  explicit ChangeDetector(std::vector<std::string> paths);

  // Whether anything was made, removed, replaced, written or given another mode since the last
  // call. Cost: one stat() per file.
  bool Changed();

 private:
  std::string Describe() const;

  std::vector<std::string> paths_;
  std::string last_seen_;
};

}  // namespace pqbatch
