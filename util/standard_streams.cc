#include "util/standard_streams.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ext/stdio_sync_filebuf.h>
#include <iostream>

#include "util/line_writer.h"
#include "util/log.h"

namespace pqbatch {
namespace {

constexpr size_t kBufferBytes = 256 << 10;
constexpr LineWriter::Duration kLinePatience(50);
// With kLinePatience and the audit log's share, under a second.
constexpr LineWriter::Duration kExitPatience(200);

LineWriter* writer = nullptr;  // Never destroyed: libraries may write until the very end.

std::string DescribeGap(uint64_t dropped) {
  return FormatLogLine(
      absl::Now(), LogLevel::kWarning,
      absl::StrCat("dropped ", dropped, " lines that standard error did not take"));
}

// While the reader keeps up, a line is out before its author goes on, perhaps to abort. When the
// reader stops, one line waits in vain and the rest do not wait.
ssize_t WriteLines(void* /*cookie*/, const char* data, size_t size) {
  if (writer->Write({data, size})) writer->Flush(kLinePatience);
  return static_cast<ssize_t>(size);
}

}  // namespace

bool ReserveStandardDescriptors() {
  // Unlike /dev/null, a directory fails even when it is opened anew as /dev/stdout or /dev/stdin.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd) return false;
  }
  return true;
}

void BufferStandardError() {
  writer = new LineWriter(
      Descriptor(STDERR_FILENO),
      {.thread_name = "log", .buffer_bytes = kBufferBytes, .describe_gap = DescribeGap});
  stderr = fopencookie(nullptr, "w", {nullptr, WriteLines, nullptr, nullptr});
  setlinebuf(stderr);
  std::cerr.rdbuf(new __gnu_cxx::stdio_sync_filebuf<char>(stderr));
  std::cerr << std::nounitbuf;
}

void FlushStandardError() {
  if (writer != nullptr) writer->Flush(kExitPatience);
}

uint64_t DroppedStandardErrorLines() { return writer == nullptr ? 0 : writer->dropped_lines(); }

}  // namespace pqbatch
