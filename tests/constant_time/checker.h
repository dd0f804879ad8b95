// What the scenarios and the checkers that watch them know of each other.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/simd/dispatch.h"

namespace pqbatch::checks {

class Watcher {
 public:
  virtual ~Watcher() = default;

  // Runs one operation of the product. `name` is a string literal.
  virtual void Step(const char* name, const std::function<void()>& operation) = 0;

  // Makes it a fault if these bytes are not secret: the check would have lost track.
  virtual void ExpectSecret(ByteView bytes) = 0;
};

// A run of steps. Its secrets are what Classify marks, and what is computed from that.
struct Scenario {
  std::string name;
  std::function<void(Watcher&, Isa)> run;
};

enum class Fault {
  kBranch,
  kAddress,
  kDivision,
  kStringBesideSecret,
  kLeftOnStack,
  kLeftInHeap,
  kBrokenCheck,
};

struct Finding {
  Fault fault;
  std::string step;
  std::string text;
};

struct Checker {
  std::string name;
  std::vector<Fault> faults;  // Those that it can find.
  std::function<std::vector<Finding>(const Scenario&, Isa)> check;
  std::vector<std::pair<Fault, Scenario>> own_plants = {};  // For faults that no kernel can hold.
};

// The body of a checker's main. Plants each fault in turn, and then checks the scenarios.
// The arguments are [--isa NAME]... [--all | SCENARIO...]; a scheme's name is a scenario.
int RunChecker(const Checker& checker, const std::vector<std::string>& arguments);

}  // namespace pqbatch::checks
