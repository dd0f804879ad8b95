#include "cli/offline/recipient.h"

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "cli/io/flags.h"
#include "core/base/hash.h"
#include "core/base/status.h"
#include "keystore/key_set.h"
#include "util/log.h"

namespace pqbatch::cli {

std::vector<Flag> RecipientFlags(RecipientOptions& options) {
  return {
      {"--scheme", &options.scheme, "The key's scheme, if its file does not name it."},
      {"--public_key", &options.public_key_file,
       "The public key's file: raw, hex, base64, DER, PEM or an age recipient; - for stdin.", true},
      {"--fingerprint", &options.fingerprint, "Fail unless the public key has this SHA-256."},
  };
}

absl::StatusOr<PublicKeyFile> ReadRecipient(const RecipientOptions& options) {
  const Scheme* scheme = nullptr;
  if (!options.scheme.empty()) {
    ASSIGN_OR_RETURN(scheme, SchemeOfFlag(options.scheme));
  }
  ASSIGN_OR_RETURN(PublicKeyFile recipient, ReadPublicKey(options.public_key_file, scheme));
  const std::string fingerprint = Fingerprint(Sha256({recipient.key}));
  if (!options.fingerprint.empty() && !absl::EqualsIgnoreCase(options.fingerprint, fingerprint)) {
    return absl::FailedPreconditionError(
        absl::StrFormat("the key in %s has the fingerprint %s, not %s; get the public key again",
                        options.public_key_file, fingerprint, Quoted(options.fingerprint)));
  }
  return recipient;
}

}  // namespace pqbatch::cli
