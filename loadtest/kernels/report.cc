#include "loadtest/kernels/report.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <fstream>

#include "core/simd/isa.h"

namespace pqbatch::bench {
namespace {

#if defined(__x86_64__)
constexpr char kUnit[] = "Time-stamp cycles";
#else
constexpr char kUnit[] = "Nanoseconds, in place of cycles,";
#endif

constexpr char kRowFormat[] = "  %-12s %-12s %5s %13s %13s %7s  %s";

std::string CpuName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) {
      return std::string(absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
    }
  }
  return "this CPU";
}

std::string WithCommas(double number) {
  std::string text = absl::StrFormat("%.0f", number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string Ratio(const Measurement& measurement) {
  return absl::StrFormat("%.2f", measurement.peer_cycles / measurement.cost.cycles);
}

}  // namespace

std::string TablePreamble() {
  return absl::StrCat(
      kUnit, " per item, on one core of ", CpuName(),
      ".\nEach figure is the best call; the ratio is how many times faster than the "
      "peer it is.\n");
}

std::string TableHeading(const Measurement& first) {
  return absl::StrCat(
      "\n", first.scheme, first.peer.empty() ? "" : ", beside ", first.peer, "\n",
      absl::StrFormat(kRowFormat, "operation", "isa", "batch", "cycles", "peer", "ratio", "stages"),
      "\n");
}

std::string TableRow(const Measurement& measurement) {
  std::string stages;
  for (const StageCost& stage : measurement.cost.stages) {
    absl::StrAppend(&stages, std::string(stage.name), " ", WithCommas(stage.cycles), "  ");
  }
  const bool has_peer = !measurement.peer.empty();
  std::string row =
      absl::StrFormat(kRowFormat, measurement.operation, ExactIsaName(measurement.isa),
                      absl::StrCat(measurement.batch_size), WithCommas(measurement.cost.cycles),
                      has_peer ? WithCommas(measurement.peer_cycles) : "-",
                      has_peer ? Ratio(measurement) : "-", stages);
  absl::StripTrailingAsciiWhitespace(&row);
  return row + "\n";
}

std::string CsvRows(const Measurement& measurement) {
  const std::string key = absl::StrFormat("%s,%s,%s,%d", measurement.scheme, measurement.operation,
                                          ExactIsaName(measurement.isa), measurement.batch_size);
  const std::string peer = measurement.peer.empty()
                               ? ",,"
                               : absl::StrFormat("%s,%.0f,%s", measurement.peer,
                                                 measurement.peer_cycles, Ratio(measurement));
  std::string rows = absl::StrFormat("%s,total,%.0f,%s\n", key, measurement.cost.cycles, peer);
  for (const StageCost& stage : measurement.cost.stages) {
    absl::StrAppendFormat(&rows, "%s,%s,%.0f,,,\n", key, std::string(stage.name), stage.cycles);
  }
  return rows;
}

}  // namespace pqbatch::bench
