// A progress bar on standard error, if that is a terminal and neither the input nor the output is.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>

namespace pqbatch::cli {

class Progress {
 public:
  Progress(int input, int output);

  // Prints `messages` above the bar, or alone where there is none.
  void Update(uint64_t lines, uint64_t input_position, const std::string& messages);

  // Leaves the bar's last state on a line of its own.
  void Finish() const;

 private:
  std::string Bar() const;

  bool shown_;
  uint64_t input_bytes_ = 0;  // 0 if unknown, as for a pipe.
  absl::Time start_;
  absl::Time drawn_ = absl::InfinitePast();
  uint64_t lines_ = 0;
  uint64_t position_ = 0;
};

}  // namespace pqbatch::cli
