#include "tests/constant_time/string_watch.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <string>

#include "tests/constant_time/replay.h"
#include "tests/constant_time/scenarios.h"
#include "tests/support/require.h"

namespace pqbatch::checks {
namespace {

bool watching = false;

struct Glibc {
  decltype(&::strcmp) strcmp = reinterpret_cast<decltype(strcmp)>(dlsym(RTLD_NEXT, "strcmp"));
  decltype(&::strncmp) strncmp = reinterpret_cast<decltype(strncmp)>(dlsym(RTLD_NEXT, "strncmp"));
};

const Glibc& Next() {
  static const Glibc kGlibc;
  return kGlibc;
}

void Inspect(const char* string) {
  dl_find_object module;
  if (!watching || _dl_find_object(const_cast<char*>(string), &module) == 0) return;
  uintptr_t start = 0;
  std::memcpy(&start, string, strnlen(string, sizeof start - 1));
  // The process id stands for what lies past the string: it differs between any two replays.
  ReplayWatcher::Observe({Fault::kStringBesideSecret, start, static_cast<uint64_t>(getpid())});
}

}  // namespace

void WatchStrings(const std::function<void()>& operation) {
  Next();  // RTLD_NEXT goes by its caller's address, so it fails in traced code.
  watching = true;
  operation();
  watching = false;
}

Scenario PlantedStringComparison() {
  return {"planted comparison of a heap string", [](Watcher& watcher, Isa /*isa*/) {
            const std::string text(100, 'a');
            int (*volatile compare)(const char*, const char*) = std::strcmp;  // Not inlined.
            watcher.Step(kPlantStep, [&] { Require(compare(text.c_str(), "b") < 0, "a < b"); });
          }};
}

}  // namespace pqbatch::checks

// These stand before glibc's for every library too, and go on to glibc's, which is traced as ever.

extern "C" int strcmp(const char* a, const char* b) noexcept {
  pqbatch::checks::Inspect(a);
  return pqbatch::checks::Next().strcmp(a, b);
}

extern "C" int strncmp(const char* a, const char* b, size_t size) noexcept {
  pqbatch::checks::Inspect(a);
  return pqbatch::checks::Next().strncmp(a, b, size);
}
