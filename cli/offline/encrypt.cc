#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/io/flags.h"
#include "cli/io/input.h"
#include "cli/io/output.h"
#include "cli/offline/commands.h"
#include "cli/offline/recipient.h"
#include "core/base/status.h"
#include "core/envelopes/envelope.h"

namespace pqbatch::cli {
namespace {

struct Options {
  RecipientOptions recipient;
  std::string key_id;
  std::string in = "-";
  std::string out = "-";
  std::string associated_data;
  std::string associated_data_file;
  bool force = false;
};

absl::Status CheckKeyId(const Options& options, const Scheme& scheme, const Envelope& envelope) {
  if (!options.key_id.empty()) return KeyIdOfFlag(options.key_id).status();
  if (envelope.SealedBytes({scheme, /*key_id=*/""}, 0, {}).ok()) return absl::OkStatus();
  return UsageError("the message names its key, so --key_id is required, as NAME/VERSION");
}

absl::StatusOr<SecretBytes> ReadAssociatedData(const Options& options) {
  if (options.associated_data_file.empty()) {
    return SecretBytes(options.associated_data.begin(), options.associated_data.end());
  }
  if (!options.associated_data.empty()) {
    return UsageError("give --associated_data or --associated_data_file, not both");
  }
  return ReadInput(options.associated_data_file, kMaxPlaintextBytes);
}

absl::Status Encrypt(const Options& options) {
  ASSIGN_OR_RETURN(const Scheme* const scheme, SchemeOfFlag(options.recipient.scheme));
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope({*scheme, options.key_id}));
  RETURN_IF_ERROR(CheckKeyId(options, *scheme, *envelope));
  RETURN_IF_ERROR(CheckOutput(options.out, options.force));
  ASSIGN_OR_RETURN(const SecretBytes associated_data, ReadAssociatedData(options));
  ASSIGN_OR_RETURN(Encapsulation sent, EncapsulateTo(options.recipient, *scheme));
  ASSIGN_OR_RETURN(const SecretBytes plaintext, ReadInput(options.in, kMaxPlaintextBytes));
  const Addressee to{*scheme, options.key_id};
  ASSIGN_OR_RETURN(const size_t size,
                   envelope->SealedBytes(to, plaintext.size(), {associated_data}));
  Bytes message(size);
  envelope->Seal(to, std::move(sent), plaintext, {associated_data}, message);
  return WriteOutput(options.out, message, Secrecy::kPublic, options.force);
}

}  // namespace

Command EncryptCommand() {
  const auto options = std::make_shared<Options>();
  std::vector<Flag> flags = RecipientFlags(options->recipient);
  flags.insert(
      flags.end(),
      {
          {"--key_id", &options->key_id,
           "The key's full id, which the message carries. McBits needs none."},
          {"--in", &options->in, "The plaintext, at most 1 MiB; - for stdin."},
          {"--out", &options->out, "Where to write the message; - for stdout."},
          {"--associated_data", &options->associated_data,
           "Text that is not sent, but that decryption must be given too."},
          {"--associated_data_file", &options->associated_data_file, "The same, from a file."},
          ForceFlag(&options->force),
      });
  return {"encrypt", "Encrypt a message with a public key file.", flags,
          [options] { return Encrypt(*options); }};
}

}  // namespace pqbatch::cli
