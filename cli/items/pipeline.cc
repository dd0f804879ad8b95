#include "cli/items/pipeline.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "cli/items/line_forms.h"
#include "cli/items/line_reader.h"
#include "cli/items/progress.h"
#include "core/base/status.h"
#include "core/schemes/scheme_info.h"
#include "util/files.h"
#include "util/mutex.h"

namespace pqbatch::cli {
namespace {

constexpr int kBatchesInFlight = 4;
constexpr size_t kFewestLines = 32;
constexpr size_t kMostLines = 4 * kBatchWidth;

std::atomic<bool> stopping = false;  // A signal handler sets it too.

// Large batches cost the least, but under a slow scheme they would outlast --timeout.
size_t NextBatchLines(size_t lines, absl::Duration time) {
  if (time < absl::Seconds(1)) return std::min(2 * lines, kMostLines);
  return time < absl::Seconds(3) ? lines : std::max(lines / 2, kFewestLines);
}

struct Batch {
  uint64_t number;
  uint64_t input_position;  // Of its end.
  absl::StatusOr<std::vector<SecretBytes>> lines;
};

struct Output {
  SecretBytes text;
  size_t lines = 0;
  std::vector<std::pair<size_t, absl::Status>> failures;  // By the line's place in the batch.
};

class Pipeline {
 public:
  Pipeline(const PipelineEnds& ends, const Converter& convert)
      : ends_(ends),
        convert_(convert),
        reader_(ends.input, /*values_may_be_empty=*/ends.input_secrecy == Secrecy::kSecret),
        progress_(ends.input.file.get(), ends.output) {}

  absl::Status Run(LineCounts& counts) {
    std::thread threads[kBatchesInFlight];
    for (std::thread& thread : threads) thread = std::thread([this] { Work(); });
    for (std::thread& thread : threads) thread.join();
    const MutexLock lock(write_mutex_);
    progress_.Finish();
    counts = counts_;
    if (status_.ok() && stopping) status_ = absl::CancelledError("interrupted");
    if (status_.ok()) return status_;
    return {status_.code(),
            absl::StrCat("stopped at line ", counts_.done + 1, ": ", status_.message())};
  }

 private:
  void Work() {
    for (size_t max_lines = kFewestLines; !stopping;) {
      Batch batch = Read(max_lines);
      if (batch.lines.ok() && batch.lines->empty()) return;
      const bool full = batch.lines.ok() && batch.lines->size() == max_lines;
      const absl::Time start = absl::Now();
      const absl::StatusOr<Output> output = Convert(std::move(batch.lines));
      if (full) max_lines = NextBatchLines(max_lines, absl::Now() - start);
      WriteInTurn(batch.number, batch.input_position, output);
    }
  }

  // No batch that holds lines comes after an empty one, so nobody waits for that one's turn.
  Batch Read(size_t max_lines) {
    const MutexLock lock(read_mutex_);
    auto lines = reader_.NextBatch(max_lines, stopping);
    return {batches_read_++, reader_.position(), std::move(lines)};
  }

  absl::StatusOr<Output> Convert(absl::StatusOr<std::vector<SecretBytes>> lines) const {
    RETURN_IF_ERROR(lines.status());
    Results values;
    values.reserve(lines->size());
    std::vector<ByteView> items;
    for (SecretBytes& line : *lines) {
      values.push_back(DecodeLine(std::exchange(line, {}), ends_.input_secrecy));
      if (values.back().ok()) items.emplace_back(*values.back());
    }
    Results results;
    if (!items.empty()) {
      ASSIGN_OR_RETURN(results, convert_(items));
    }
    Output output;
    auto next = results.begin();
    for (const absl::StatusOr<SecretBytes>& value : values) {
      const absl::StatusOr<SecretBytes>& result = value.ok() ? *next++ : value;
      AppendLine(result, ends_.output_secrecy, output.text);
      if (!result.ok()) output.failures.emplace_back(output.lines, result.status());
      ++output.lines;
    }
    return output;
  }

  void WriteInTurn(uint64_t number, uint64_t position, const absl::StatusOr<Output>& output) {
    const MutexLock lock(write_mutex_);
    while (batches_written_ != number) turn_changed_.Wait(write_mutex_);
    if (status_.ok()) status_ = output.ok() ? Write(*output, position) : output.status();
    if (!status_.ok()) stopping = true;
    ++batches_written_;
    turn_changed_.NotifyAll();
  }

  absl::Status Write(const Output& output, uint64_t position) REQUIRES(write_mutex_) {
    RETURN_IF_ERROR(WriteAll(ends_.output, ends_.output_name, output.text));
    std::string report;
    for (const auto& [index, error] : output.failures) {
      absl::StrAppend(&report, "pqbatch: line ", counts_.done + index + 1, ": ", error.message(),
                      "\n");
    }
    counts_.done += output.lines;
    counts_.failed += output.failures.size();
    progress_.Update(counts_.done, position, report);
    return absl::OkStatus();
  }

  const PipelineEnds& ends_;
  const Converter& convert_;

  Mutex read_mutex_;
  LineReader reader_ GUARDED_BY(read_mutex_);
  uint64_t batches_read_ GUARDED_BY(read_mutex_) = 0;

  Mutex write_mutex_;
  CondVar turn_changed_;
  uint64_t batches_written_ GUARDED_BY(write_mutex_) = 0;
  absl::Status status_ GUARDED_BY(write_mutex_);
  LineCounts counts_ GUARDED_BY(write_mutex_);
  Progress progress_ GUARDED_BY(write_mutex_);
};

void Stop(int number) {
  stopping = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

absl::Status RunPipeline(const PipelineEnds& ends, const Converter& convert, LineCounts& counts) {
  return Pipeline(ends, convert).Run(counts);
}

void StopPipelineOnSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(number, Stop) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

}  // namespace pqbatch::cli
