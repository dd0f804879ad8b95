// Assertions for checks that run outside GoogleTest. They abort, which fuzzers take as a finding.
#pragma once

#include <absl/status/statusor.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace pqbatch::checks {

inline void Require(bool condition, const char* expectation) {
  if (condition) return;
  std::fprintf(stderr, "expected that %s\n", expectation);
  std::abort();
}

inline void RequireOk(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "unexpected error: %s\n", status.ToString().c_str());
  std::abort();
}

template <typename T>
T ValueOf(absl::StatusOr<T> result) {
  RequireOk(result.status());
  return *std::move(result);
}

}  // namespace pqbatch::checks
