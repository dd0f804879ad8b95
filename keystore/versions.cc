#include "keystore/versions.h"

#include <algorithm>
#include <set>

namespace pqbatch {
namespace {

std::set<VersionRange> AccountedVersions(const NameFiles& files) {
  std::set<VersionRange> ranges = files.state->reserved;
  for (const auto& [version, file] : files.keys) ranges.insert({version, version});
  for (const auto& [version, tombstone] : files.state->destroyed) ranges.insert({version, version});
  return ranges;
}

}  // namespace

uint32_t LastVersion(const NameFiles& files) {
  const NameState& state = *files.state;
  uint32_t last = state.primary.value > 1 ? state.primary.value : 0;  // 1 is the default.
  if (!state.disabled.empty()) last = std::max(last, state.disabled.rbegin()->first);
  for (const VersionRange& range : AccountedVersions(files)) last = std::max(last, range.last);
  return last;
}

std::vector<VersionRange> UnaccountedVersions(const NameFiles& files, uint32_t last) {
  std::vector<VersionRange> gaps;
  uint32_t next = 1;
  for (const VersionRange& range : AccountedVersions(files)) {
    if (range.first > last) break;
    if (range.first > next) gaps.push_back({next, range.first - 1});
    next = std::max(next, range.last + 1);
  }
  if (next <= last) gaps.push_back({next, last});
  return gaps;
}

}  // namespace pqbatch
