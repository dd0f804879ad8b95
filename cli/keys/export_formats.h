// The formats in which `export` writes a key. Which of them a scheme has follows from its row.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/envelopes/hpke_options.h"
#include "core/schemes/scheme.h"
#include "keystore/key_id.h"

namespace pqbatch::cli {

struct ExportedKey {
  const Scheme& scheme;
  KeyId id;
  bool is_private;
  ByteView bytes;
  std::vector<HpkeOptions> suites;  // What senders are to use. Empty for the default.
};

// Errors are of usage. One for a format that the key lacks names those that it has.
absl::StatusOr<SecretBytes> EncodeExport(const std::string& format, const ExportedKey& key);

}  // namespace pqbatch::cli
