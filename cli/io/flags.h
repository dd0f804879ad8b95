// Flags that several commands share.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "cli/command.h"
#include "core/envelopes/hpke_options.h"
#include "core/schemes/scheme.h"
#include "keystore/key_id.h"

namespace pqbatch::cli {

Flag SchemeFlag(std::string* name);

// A bad value is a usage error.
absl::StatusOr<const Scheme*> SchemeOfFlag(const std::string& name);
absl::StatusOr<KeyId> KeyIdOfFlag(const std::string& id);
absl::StatusOr<HpkeOptions> SuiteOfFlag(const std::string& suite);

}  // namespace pqbatch::cli
