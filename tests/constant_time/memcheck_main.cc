// Secret tracking as ctgrind does it. Secrets are marked undefined, so Valgrind's Memcheck reports
// each branch and each address that depends on one.
#include <absl/strings/str_cat.h>
#include <valgrind/memcheck.h>

#include <algorithm>

#include "core/base/constant_time.h"
#include "tests/constant_time/checker.h"
#include "tests/support/require.h"

namespace pqbatch {

void Classify(const void* data, size_t size) { VALGRIND_MAKE_MEM_UNDEFINED(data, size); }
void Declassify(const void* data, size_t size) { VALGRIND_MAKE_MEM_DEFINED(data, size); }

namespace checks {
namespace {

unsigned ErrorCount() { return VALGRIND_COUNT_ERRORS; }

class MemcheckWatcher final : public Watcher {
 public:
  std::vector<Finding> Check(const Scenario& scenario, Isa isa) && {
    VALGRIND_PRINTF("scenario: %s\n", scenario.name.c_str());
    scenario.run(*this, isa);
    Collect("after the last step");
    return std::move(findings_);
  }

  void Step(const char* name, const std::function<void()>& operation) override {
    Collect("between steps");
    step_ = name;
    operation();
    Collect(name);
  }

  void ExpectSecret(ByteView bytes) override {
    Bytes undefined(bytes.size());
    Require(VALGRIND_GET_VBITS(bytes.data(), undefined.data(), bytes.size()) == 1,
            "this program runs under Memcheck");
    if (std::ranges::any_of(undefined, std::identity())) return;
    findings_.push_back({Fault::kBrokenCheck, step_, "the result is not marked secret"});
  }

 private:
  // Only Valgrind's log says which of the two kinds an error is.
  void Collect(const char* step) {
    const unsigned errors = ErrorCount() - errors_seen_;
    if (errors == 0) return;
    errors_seen_ += errors;
    const std::string text = absl::StrCat(errors, " errors, which Valgrind's log describes");
    findings_.push_back({Fault::kBranch, step, text});
    findings_.push_back({Fault::kAddress, step, "(each is a branch or an address)"});
  }

  unsigned errors_seen_ = ErrorCount();
  const char* step_ = "";
  std::vector<Finding> findings_;
};

}  // namespace
}  // namespace checks
}  // namespace pqbatch

int main(int argc, char** argv) {
  using pqbatch::checks::Fault;
  const auto check = [](const auto& scenario, pqbatch::Isa isa) {
    return pqbatch::checks::MemcheckWatcher().Check(scenario, isa);
  };
  return pqbatch::checks::RunChecker({"memcheck", {Fault::kBranch, Fault::kAddress}, check},
                                     {argv + 1, argv + argc});
}
