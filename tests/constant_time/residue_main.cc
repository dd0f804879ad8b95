// Checks that an operation leaves nothing that depends on a secret on its stack or in the memory
// that it frees. x86-64 and glibc only.
#include <malloc.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>

#include "tests/constant_time/replay.h"
#include "tests/support/require.h"

extern "C" void __libc_free(void* block);

namespace pqbatch::checks {
namespace {

bool watching_heap = false;

// Runs each operation on a zeroed stack, and reads what is there afterwards.
class ResidueWatcher final : public ReplayWatcher {
 public:
  static ReplayWatcher& Start() {
    static ResidueWatcher watcher;
    watching_heap = true;
    return watcher;
  }

 private:
  static constexpr size_t kStackWords = (512 << 10) / sizeof(uint64_t);

  void Run(const std::function<void()>& operation) override {
    static const std::function<void()>* pending;
    pending = &operation;
    std::ranges::fill(stack_, 0);
    getcontext(&callee_);
    // The operation would save our registers on its stack.
    std::fill_n(callee_.uc_mcontext.gregs, REG_RSP, 0);
    callee_.uc_stack = {.ss_sp = stack_, .ss_flags = 0, .ss_size = sizeof stack_};
    callee_.uc_link = &caller_;
    makecontext(&callee_, [] { (*pending)(); }, 0);
    Require(swapcontext(&caller_, &callee_) == 0, "the stack can be switched");
    constexpr size_t kLineWords = 8;
    for (size_t depth = kLineWords; depth <= kStackWords; depth += kLineWords) {
      const auto* const line = reinterpret_cast<const uint8_t*>(&stack_[kStackWords - depth]);
      Observe({Fault::kLeftOnStack, 8 * depth, Digest({line, 8 * kLineWords})});
    }
  }

  ucontext_t caller_;
  ucontext_t callee_;
  alignas(64) uint64_t stack_[kStackWords];
};

}  // namespace
}  // namespace pqbatch::checks

// Takes the place of glibc's for every library too. Zeroing keeps a block's next owner from being
// blamed for its contents.
extern "C" void free(void* block) noexcept {
  namespace checks = pqbatch::checks;
  if (checks::watching_heap && block != nullptr) {
    const pqbatch::MutableByteView bytes(static_cast<uint8_t*>(block), malloc_usable_size(block));
    checks::ReplayWatcher::Observe({checks::Fault::kLeftInHeap,
                                    reinterpret_cast<uintptr_t>(__builtin_return_address(0)),
                                    checks::Digest(bytes)});
    std::ranges::fill(bytes, 0);
  }
  __libc_free(block);
}

int main(int argc, char** argv) {
  namespace checks = pqbatch::checks;
  const auto check = [](const auto& scenario, pqbatch::Isa isa) {
    return checks::CompareReplays(scenario, isa, checks::ResidueWatcher::Start);
  };
  return checks::RunChecker(
      {"residue", {checks::Fault::kLeftOnStack, checks::Fault::kLeftInHeap}, check},
      {argv + 1, argv + argc});
}
