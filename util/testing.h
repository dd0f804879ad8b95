// Helpers for tests that use files or statuses.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pqbatch {

class TemporaryDirectory {
 public:
  TemporaryDirectory() : path_(::testing::TempDir() + "pqbatch-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

inline std::string Contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void SetContents(const std::string& path, std::string_view contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Whether a Status or StatusOr has this code, and `text` in its message.
template <typename Result>
::testing::AssertionResult Fails(const Result& result, absl::StatusCode code,
                                 const std::string& text = "") {
  const absl::Status status = StatusOf(result);
  const bool matches =
      status.code() == code && std::string(status.message()).find(text) != std::string::npos;
  return ::testing::AssertionResult(matches) << "the status is " << status;
}

template <typename Result>
::testing::AssertionResult Succeeds(const Result& result) {
  return Fails(result, absl::StatusCode::kOk);
}

}  // namespace pqbatch
