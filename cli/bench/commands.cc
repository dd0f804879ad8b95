#include "cli/bench/commands.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "core/base/status.h"
#include "core/schemes/registry.h"
#include "core/simd/isa.h"
#include "loadtest/kernels/measure.h"
#include "loadtest/kernels/report.h"

namespace pqbatch::cli {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kMaxBatchSize = 4096;

struct Options {
  Words schemes;
  Words isas;
  std::string operation = "all";
  Words batch_sizes;
  Words key_batch_sizes;
  absl::Duration time = absl::Milliseconds(300);
  std::string libmceliece;
  std::string liboqs;
  std::string format = "table";
};

Words SplitAtCommas(const Words& lists) {
  Words words;
  for (const std::string& list : lists) {
    for (const absl::string_view word : absl::StrSplit(list, ',')) words.emplace_back(word);
  }
  return words;
}

absl::StatusOr<std::vector<const Scheme*>> ChooseSchemes(const Words& names) {
  if (names == Words{"all"}) return AllSchemes();
  std::vector<const Scheme*> schemes;
  if (names.empty()) {
    for (const Scheme* scheme : AllSchemes()) {
      if (scheme->info().bench.by_default) schemes.push_back(scheme);
    }
  }
  for (const std::string& name : SplitAtCommas(names)) {
    const absl::StatusOr<const Scheme*> scheme = FindScheme(name);
    if (!scheme.ok()) return UsageError(scheme.status());
    schemes.push_back(*scheme);
  }
  return schemes;
}

absl::StatusOr<std::vector<Isa>> ChooseIsas(const Words& names) {
  if (names == Words{"all"}) return SupportedIsas();
  if (names.empty()) {
    return BestIsa() > Isa::kAvx2 ? std::vector{Isa::kAvx2, BestIsa()} : std::vector{BestIsa()};
  }
  std::vector<Isa> isas;
  for (const std::string& name : SplitAtCommas(names)) {
    const absl::StatusOr<Isa> isa = ParseIsa(name);
    if (!isa.ok()) {
      return absl::IsInvalidArgument(isa.status()) ? UsageError(isa.status()) : isa.status();
    }
    isas.push_back(*isa);
  }
  return isas;
}

absl::StatusOr<std::vector<size_t>> ParseSizes(const char* flag, const Words& lists) {
  std::vector<size_t> sizes;
  for (const std::string& word : SplitAtCommas(lists)) {
    const Words ends = absl::StrSplit(word, absl::MaxSplits('-', 1));
    size_t first = 0;
    size_t last = 0;
    if (!absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        first < 1 || first > last || last > kMaxBatchSize) {
      return UsageError(
          absl::StrFormat("%s takes sizes from 1 to %d, such as 256, 1,64,256 or 1-32, not '%s'",
                          flag, kMaxBatchSize, word));
    }
    for (size_t size = first; size <= last; ++size) sizes.push_back(size);
  }
  return sizes;
}

std::vector<size_t> DefaultBatchSizes(const Scheme& scheme) {
  const size_t full = scheme.info().pace.decapsulation_batch;
  if (full == 1) return {1};
  return {1, full};
}

absl::StatusOr<bench::Plan> MakePlan(const Options& options, const Scheme& scheme) {
  bench::Plan plan;
  plan.time = options.time;
  ASSIGN_OR_RETURN(plan.isas, ChooseIsas(options.isas));
  ASSIGN_OR_RETURN(plan.batch_sizes, ParseSizes("--batch_size", options.batch_sizes));
  ASSIGN_OR_RETURN(plan.key_batch_sizes, ParseSizes("--key_batch_size", options.key_batch_sizes));
  if (plan.batch_sizes.empty()) plan.batch_sizes = DefaultBatchSizes(scheme);
  if (plan.key_batch_sizes.empty()) plan.key_batch_sizes = scheme.info().bench.key_batch_sizes;
  if (options.operation == bench::kDecapsulate) {
    plan.key_batch_sizes.clear();
  } else if (options.operation == bench::kKeygen) {
    plan.batch_sizes.clear();
  } else if (options.operation != "all") {
    return UsageError("--operation takes decapsulate, keygen or all, not '" + options.operation +
                      "'");
  }
  return plan;
}

absl::Status Run(const Options& options) {
  const bool csv = options.format == "csv";
  if (!csv && options.format != "table") {
    return UsageError("--format takes table or csv, not '" + options.format + "'");
  }
  ASSIGN_OR_RETURN(const auto schemes, ChooseSchemes(options.schemes));
  std::vector<bench::Plan> plans;
  for (const Scheme* scheme : schemes) {
    ASSIGN_OR_RETURN(plans.emplace_back(), MakePlan(options, *scheme));
  }
  ASSIGN_OR_RETURN(const auto peers, bench::Peers::Load(options.libmceliece, options.liboqs));

  std::cout << (csv ? bench::kCsvHeading : bench::TablePreamble()) << std::flush;
  for (size_t i = 0; i < schemes.size(); ++i) {
    bool first = true;
    const auto print = [&](const bench::Measurement& measurement) {
      if (std::exchange(first, false) && !csv) std::cout << bench::TableHeading(measurement);
      std::cout << (csv ? bench::CsvRows(measurement) : bench::TableRow(measurement)) << std::flush;
    };
    RETURN_IF_ERROR(bench::Measure(*schemes[i], peers, plans[i], print));
  }
  return std::cout ? absl::OkStatus() : absl::DataLossError("cannot write to standard output");
}

}  // namespace

std::vector<Command> BenchCommands() {
  const auto options = std::make_shared<Options>();
  return {{
      .name = "bench",
      .help = "Measure cycles per item on one core, beside libmceliece and liboqs if given",
      .flags =
          {{"--scheme", &options->schemes,
            "Schemes, separated by commas, or all. By default a few of each family"},
           {"--isa", &options->isas,
            "Among portable, avx2 and avx512, or all. By default the CPU's vector sets"},
           {"--operation", &options->operation, "decapsulate, keygen or all"},
           {"--batch_size", &options->batch_sizes,
            "Ciphertexts a call, such as 1,64,256 or 1-32. By default 1 and, unless the "
            "scheme's keys work once, 256"},
           {"--key_batch_size", &options->key_batch_sizes,
            "Keys a call. By default 1 and, if the scheme's keys work once, full batches"},
           {"--time", &options->time,
            "How long to repeat each batch size. Key generation that retries at random (McEliece "
            "without f) needs seconds before the best calls are comparable"},
           {"--libmceliece", &options->libmceliece,
            "libmceliece.so, or the directory that it was installed into"},
           {"--liboqs", &options->liboqs, "liboqs.so, or the directory that it was installed into"},
           {"--format", &options->format, "table or csv"}},
      .run = [options] { return Run(*options); },
  }};
}

}  // namespace pqbatch::cli
