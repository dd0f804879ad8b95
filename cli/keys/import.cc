#include <absl/strings/str_cat.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/io/input.h"
#include "cli/keys/commands.h"
#include "cli/keys/new_key.h"
#include "core/base/status.h"
#include "core/simd/isa.h"

namespace pqbatch::cli {
namespace {

struct Options {
  NewKeyOptions key;
  std::string file;
};

absl::StatusOr<KeyPair> ReadPair(const Scheme& scheme, const std::string& file) {
  ASSIGN_OR_RETURN(SecretBytes private_key, ReadPrivateKey(file, scheme));
  absl::StatusOr<Bytes> public_key = scheme.DerivePublicKey(private_key, BestIsa());
  if (public_key.ok()) return KeyPair{*std::move(public_key), std::move(private_key)};
  return absl::Status(public_key.status().code(),
                      absl::StrCat("cannot import ", file, ": ", public_key.status().message()));
}

}  // namespace

Command ImportCommand() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags = NewKeyFlags(options->key);
  flags.push_back({"FILE", &options->file,
                   "The private key: raw, hex, base64, DER, PEM or an age identity; - for stdin.",
                   true});
  return {"import", "Store another library's private key, and print its id.", flags, [options] {
            return StoreNewKey(options->key, [&](const Scheme& scheme) {
              return ReadPair(scheme, options->file);
            });
          }};
}

}  // namespace pqbatch::cli
