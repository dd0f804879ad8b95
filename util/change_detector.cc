#include "util/change_detector.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <sys/stat.h>

#include <utility>

#include "util/files.h"

namespace pqbatch {
namespace {

std::string DescribeFile(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return absl::StrCat(path, " missing\n");
  return absl::StrFormat("%s %d %d %d %o %d.%d\n", path, facts.st_dev, facts.st_ino, facts.st_size,
                         facts.st_mode, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

}  // namespace

ChangeDetector::ChangeDetector(std::vector<std::string> paths)
    : paths_(std::move(paths)), last_seen_(Describe()) {}

bool ChangeDetector::Changed() {
  const std::string before = std::exchange(last_seen_, Describe());
  return before != last_seen_;
}

std::string ChangeDetector::Describe() const {
  std::string description;
  for (const std::string& path : paths_) {
    const absl::StatusOr<std::vector<std::string>> names = ListDirectory(path);
    if (!names.ok()) {
      description += DescribeFile(path);
      continue;
    }
    for (const std::string& name : *names) {
      if (!name.starts_with('.')) description += DescribeFile(absl::StrCat(path, "/", name));
    }
  }
  return description;
}

}  // namespace pqbatch
