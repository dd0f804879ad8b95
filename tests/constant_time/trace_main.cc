// Checks that no branch, address or division depends on a secret, by tracing the machine code that
// ships under several secrets. Unlike Valgrind, it runs whatever the CPU can, AVX-512 included.
#include <cstdio>

#include "core/simd/isa.h"
#include "tests/constant_time/replay.h"
#include "tests/constant_time/string_watch.h"
#include "tests/constant_time/tracer.h"

namespace pqbatch::checks {
namespace {

class TraceWatcher final : public ReplayWatcher {
 public:
  static ReplayWatcher& Start() {
    static TraceWatcher watcher;
    return watcher;
  }

 private:
  void Run(const std::function<void()>& operation) override {
    WatchStrings([&] { Trace(operation, Observe); });
  }
};

}  // namespace
}  // namespace pqbatch::checks

int main(int argc, char** argv) {
  namespace checks = pqbatch::checks;
  using checks::Fault;
  if (pqbatch::BestIsa() != pqbatch::Isa::kAvx512Gfni) {
    std::printf("trace: NOT CHECKED on this CPU: the instruction sets above %s\n",
                pqbatch::ExactIsaName(pqbatch::BestIsa()).c_str());
  }
  const auto check = [](const auto& scenario, pqbatch::Isa isa) {
    return checks::CompareReplays(scenario, isa, checks::TraceWatcher::Start);
  };
  return checks::RunChecker({"trace",
                             {Fault::kBranch, Fault::kAddress, Fault::kDivision},
                             check,
                             {{Fault::kStringBesideSecret, checks::PlantedStringComparison()}}},
                            {argv + 1, argv + argc});
}
