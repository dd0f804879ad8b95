#include <absl/strings/str_format.h>

#include <memory>
#include <optional>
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
#include "core/simd/isa.h"

namespace pqbatch::cli {
namespace {

struct Options {
  RecipientOptions recipient;
  std::string key_id;
  std::string in = "-";
  std::string out = "-";
  std::string associated_data;
  std::string associated_data_file;
  std::string suite;
  std::string info;
  bool force = false;
};

absl::StatusOr<std::optional<HpkeOptions>> ChooseSuite(const Options& options) {
  if (!options.suite.empty()) return SuiteOfFlag(options.suite);
  if (!options.info.empty()) return UsageError("--info is HPKE's, so it needs --hpke KDF,AEAD");
  return std::nullopt;
}

// Empty if neither the flag nor the file gives one.
absl::StatusOr<std::string> ChooseKeyId(const Options& options, const PublicKeyFile& recipient) {
  if (options.key_id.empty()) return recipient.key_id;
  RETURN_IF_ERROR(KeyIdOfFlag(options.key_id).status());
  if (recipient.key_id.empty() || recipient.key_id == options.key_id) return options.key_id;
  return absl::FailedPreconditionError(absl::StrFormat(
      "the key in %s is %s, not %s; leave out --key_id, or get the other public key",
      options.recipient.public_key_file, recipient.key_id, options.key_id));
}

// The envelope that the flags ask for, if it has all that it needs.
absl::StatusOr<const Envelope*> EnvelopeFor(const Addressee& to) {
  const absl::StatusOr<const Envelope*> envelope = ChooseEnvelope(to);
  if (!envelope.ok()) return UsageError(envelope.status());
  if (!to.key_id.empty() || (*envelope)->SealedBytes(to, 0, {}).ok()) return *envelope;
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
  ASSIGN_OR_RETURN(const std::optional<HpkeOptions> suite, ChooseSuite(options));
  RETURN_IF_ERROR(CheckOutput(options.out, options.force));
  ASSIGN_OR_RETURN(const PublicKeyFile recipient, ReadRecipient(options.recipient));
  ASSIGN_OR_RETURN(const std::string key_id, ChooseKeyId(options, recipient));
  const Addressee to{*recipient.scheme, key_id, suite ? &*suite : nullptr, BestIsa()};
  ASSIGN_OR_RETURN(const Envelope* const envelope, EnvelopeFor(to));
  ASSIGN_OR_RETURN(const SecretBytes associated_data, ReadAssociatedData(options));
  ASSIGN_OR_RETURN(const SecretBytes plaintext, ReadInput(options.in, kMaxPlaintextBytes));
  const Binding binding{associated_data, AsBytes(options.info)};
  ASSIGN_OR_RETURN(const size_t size, envelope->SealedBytes(to, plaintext.size(), binding));
  ASSIGN_OR_RETURN(Encapsulation sent, to.scheme.Encapsulate(recipient.key, to.isa));
  Bytes message(size);
  envelope->Seal(to, std::move(sent), plaintext, binding, message);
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
           "The key's full id, if its file does not give it. HPKE and McBits need none."},
          {"--hpke", &options->suite,
           "Make an HPKE message with this KDF,AEAD, such as hkdf-sha256,aes-128-gcm."},
          {"--info", &options->info, "HPKE's info, which decryption must be given too."},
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
