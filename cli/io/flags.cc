#include "cli/io/flags.h"

#include "core/schemes/registry.h"

namespace pqbatch::cli {

Flag SchemeFlag(std::string* name) {
  return {"--scheme", name, "The key's scheme; `pqbatch schemes` lists them.", true};
}

absl::StatusOr<const Scheme*> SchemeOfFlag(const std::string& name) {
  absl::StatusOr<const Scheme*> scheme = FindScheme(name);
  if (!scheme.ok()) return UsageError(scheme.status());
  return scheme;
}

absl::StatusOr<KeyId> KeyIdOfFlag(const std::string& id) {
  absl::StatusOr<KeyId> parsed = ParseKeyId(id);
  if (!parsed.ok()) return UsageError(parsed.status());
  return parsed;
}

absl::StatusOr<HpkeOptions> SuiteOfFlag(const std::string& suite) {
  absl::StatusOr<HpkeOptions> parsed = ParseHpkeSuite(suite);
  if (!parsed.ok()) return UsageError(parsed.status());
  return parsed;
}

}  // namespace pqbatch::cli
