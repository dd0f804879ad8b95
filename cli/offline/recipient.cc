#include "cli/offline/recipient.h"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "cli/io/flags.h"
#include "cli/io/input.h"
#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/simd/isa.h"
#include "keystore/key_set.h"
#include "util/log.h"

namespace pqbatch::cli {

std::vector<Flag> RecipientFlags(RecipientOptions& options) {
  return {
      SchemeFlag(&options.scheme),
      {"--public_key", &options.public_key_file,
       "The public key's file: raw, hex, base64, DER or PEM; - for stdin.", true},
      {"--fingerprint", &options.fingerprint, "Fail unless the public key has this SHA-256."},
  };
}

absl::StatusOr<Encapsulation> EncapsulateTo(const RecipientOptions& options, const Scheme& scheme) {
  ASSIGN_OR_RETURN(const Bytes public_key, ReadPublicKey(options.public_key_file, scheme));
  const std::string fingerprint = Fingerprint(Sha256({public_key}));
  if (!options.fingerprint.empty() && !absl::EqualsIgnoreCase(options.fingerprint, fingerprint)) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the key in %s has the fingerprint %s, not %s; get the public key again",
                        options.public_key_file, fingerprint, Quoted(options.fingerprint)));
  }
  return scheme.Encapsulate(public_key, BestIsa());
}

}  // namespace pqbatch::cli
