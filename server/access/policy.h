// Who may do what with which keys. docs/access-control.md describes the file.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

namespace pqbatch {

enum class Operation {
  kDecapsulate,
  kDecrypt,
  kEncapsulate,
  kEncrypt,
  kGetPublicKey,
  kGenerateEphemeralKeys,  // And decapsulating with them. Key patterns play no part.
};

// As the policy file spells it.
const char* OperationName(Operation operation);

struct Caller {
  // A certificate's URI names and then its DNS names, or the one name that the proxy gave.
  std::vector<std::string> names = {};
  // If there are no names, why not.
  const char* problem = "";
  // The connection's other end. Filled in only for the audit log.
  std::string peer = {};

  // What owns ephemeral keys and shares of the queue. Empty for a caller with no name.
  std::string_view identity() const { return names.empty() ? std::string_view() : names.front(); }
};

// Whatever no rule allows is denied. Immutable.
class Policy {
 public:
  // An error names the rule and the fault. Nothing unknown or repeated is passed over.
  static absl::StatusOr<Policy> Parse(std::string_view json);

  // Whether any rule is about this caller.
  bool Knows(const Caller& caller) const;
  bool Allows(const Caller& caller, Operation operation, std::string_view key_name) const;
  bool AllowsAnyUse(const Caller& caller, std::string_view key_name) const;

  struct Rule {
    std::vector<std::string> identities;
    std::vector<std::string> keys;
    unsigned operations = 0;  // One bit for each.
  };

 private:
  bool AllowsOneOf(const Caller& caller, unsigned operations, std::string_view key_name) const;

  std::vector<Rule> rules_;
};

}  // namespace pqbatch
