#include "cli/items/progress.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace pqbatch::cli {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";
constexpr int kBarWidth = 24;
constexpr absl::Duration kRedrawTime = absl::Milliseconds(100);

}  // namespace

Progress::Progress(int input, int output)
    : shown_(isatty(STDERR_FILENO) != 0 && isatty(input) == 0 && isatty(output) == 0),
      start_(absl::Now()) {
  struct stat facts{};
  if (fstat(input, &facts) == 0 && S_ISREG(facts.st_mode)) {
    input_bytes_ = std::max<off_t>(0, facts.st_size - lseek(input, 0, SEEK_CUR));
  }
}

std::string Progress::Bar() const {
  const double seconds = std::max(1e-3, absl::ToDoubleSeconds(absl::Now() - start_));
  std::string bar;
  if (input_bytes_ > 0) {
    const int percent = static_cast<int>(100 * std::min(position_, input_bytes_) / input_bytes_);
    bar = absl::StrFormat("[%-*s] %3d%%  ", kBarWidth, std::string(kBarWidth * percent / 100, '#'),
                          percent);
  }
  absl::StrAppendFormat(&bar, "%d lines, %.0f a second", lines_,
                        static_cast<double>(lines_) / seconds);
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  return window.ws_col == 0 ? bar : bar.substr(0, window.ws_col - 1);  // It must not wrap.
}

void Progress::Update(uint64_t lines, uint64_t input_position, const std::string& messages) {
  lines_ = lines;
  position_ = input_position;
  if (!shown_) {
    std::fputs(messages.c_str(), stderr);
  } else if (!messages.empty() || absl::Now() - drawn_ >= kRedrawTime) {
    absl::FPrintF(stderr, "%s%s%s", kEraseLine, messages, Bar());
    drawn_ = absl::Now();
  }
}

void Progress::Finish() const {
  if (shown_ && lines_ > 0) absl::FPrintF(stderr, "%s%s\n", kEraseLine, Bar());
}

}  // namespace pqbatch::cli
