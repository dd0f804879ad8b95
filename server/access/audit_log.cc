#include "server/access/audit_log.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <utility>

#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch {
namespace {

constexpr size_t kMaxFieldBytes = 512;
constexpr std::chrono::milliseconds kFlushInterval(20);
constexpr int kPatienceMilliseconds = 1000;

void AppendField(std::string& line, const char* name, std::string_view value) {
  absl::StrAppend(&line, ",\"", name, "\":\"");
  for (const unsigned char byte : value.substr(0, kMaxFieldBytes)) {
    if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
      absl::StrAppend(&line, "\\u", absl::Hex(byte, absl::kZeroPad4));
    } else {
      line.push_back(static_cast<char>(byte));
    }
  }
  line.push_back('"');
}

std::string StartLine(absl::Time time) {
  return absl::FormatTime(R"({"time":"%Y-%m-%dT%H:%M:%E6SZ")", time, absl::UTCTimeZone());
}

}  // namespace

std::string FormatAuditRecord(const AuditRecord& record) {
  std::string line = StartLine(record.time);
  AppendField(line, "identity", record.identity);
  AppendField(line, "peer", record.peer);
  AppendField(line, "method", record.method);
  AppendField(line, "key_id", record.key_id);
  absl::StrAppend(&line, ",\"items\":", record.items);
  AppendField(line, "code", record.code);
  line.append("}\n");
  return line;
}

AuditLog::AuditLog(std::string path, size_t buffer_bytes)
    : path_(std::move(path)), buffer_bytes_(buffer_bytes) {}

absl::StatusOr<std::unique_ptr<AuditLog>> AuditLog::Open(const std::string& path,
                                                         size_t buffer_bytes) {
  std::unique_ptr<AuditLog> log(new AuditLog(path, buffer_bytes));
  RETURN_IF_ERROR(log->Reopen());
  log->writer_ = std::thread(&AuditLog::Work, log.get());
  return log;
}

AuditLog::~AuditLog() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (writer_.joinable()) writer_.join();
}

void AuditLog::Record(const AuditRecord& record) {
  const std::string line = FormatAuditRecord(record);
  const std::lock_guard lock(mutex_);
  if (buffer_.size() + line.size() > buffer_bytes_) {
    ++dropped_;
    return;
  }
  if (buffer_.empty()) wake_.notify_one();
  buffer_.append(line);
}

absl::Status AuditLog::Reopen() {
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK;
  Descriptor file(path_ == "-" ? dup(STDOUT_FILENO) : open(path_.c_str(), kFlags, 0600));
  if (!file.valid()) return FileError("open the audit log", path_);
  const std::lock_guard lock(mutex_);
  file_ = std::make_shared<const Descriptor>(std::move(file));
  return absl::OkStatus();
}

void AuditLog::Work() {
  pthread_setname_np(pthread_self(), "audit");
  std::string lines;
  uint64_t reported = 0;
  bool failing = false;
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || !buffer_.empty(); });
    last = wake_.wait_for(lock, kFlushInterval, [&] { return stopping_.load(); });
    lines.clear();
    lines.swap(buffer_);
    const std::shared_ptr<const Descriptor> file = file_;
    lock.unlock();

    if (failing) lines.insert(lines.begin(), '\n');  // The last write may have ended within a line.
    const uint64_t dropped = dropped_;
    const std::string_view lost = Write(file->get(), lines);
    if (!lost.empty()) {
      if (!failing) Log(LogLevel::kError, FileError("write the audit log", path_).ToString());
      dropped_ += std::count(lost.begin() + 1, lost.end(), '\n');
    } else if (dropped > reported) {
      Write(file->get(), absl::StrCat(StartLine(absl::Now()),
                                      ",\"dropped_records\":", dropped - reported, "}\n"));
      reported = dropped;
    }
    failing = !lost.empty();
  }
}

std::string_view AuditLog::Write(int fd, std::string_view lines) const {
  while (!lines.empty()) {
    pollfd request{.fd = fd, .events = POLLOUT, .revents = 0};
    if (poll(&request, 1, kPatienceMilliseconds) <= 0) {
      if (stopping_) break;
      continue;
    }
    // Whole lines, and so few that a pipe takes them at once and unmixed with other writers' bytes.
    std::string_view chunk = lines.substr(0, PIPE_BUF);
    if (const size_t end = chunk.rfind('\n'); end != std::string_view::npos) {
      chunk = chunk.substr(0, end + 1);
    }
    const ssize_t written = write(fd, chunk.data(), chunk.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) break;
    lines.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return lines;
}

}  // namespace pqbatch
