#include "cli/client/commands.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "cli/client/connection.h"
#include "cli/io/input.h"
#include "cli/io/output.h"
#include "core/base/status.h"
#include "core/envelopes/hpke_options.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "pqbatch/v1/kem.grpc.pb.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kMaxAssociatedDataBytes = 4 << 20;

absl::Status WriteSecret(std::string& secret, const std::string& path, bool force) {
  absl::Status status = WriteOutput(path, AsBytes(secret), Secrecy::kSecret, force);
  Wipe(secret.data(), secret.size());
  return status;
}

struct Decapsulate {
  std::vector<Flag> Flags() {
    return {{"--key_id", &key_id, "The key's full id, such as orders/3.", /*required=*/true},
            {"--in", &in, "The ciphertext: raw, hex or base64; - for stdin."},
            {"--out", &out, "Where the shared secret goes; - for stdout."},
            {"--fingerprint", &fingerprint, "Fail unless the key has this fingerprint."},
            {"--route", &route, "The route that came with an ephemeral key."},
            ForceFlag(&force)};
  }

  absl::Status Run(const Connection& connection) const {
    RETURN_IF_ERROR(CheckOutput(out, force));  // An ephemeral key answers only once.
    ASSIGN_OR_RETURN(const auto channel, connection.Open());
    ASSIGN_OR_RETURN(const Bytes ciphertext, ReadPublicBytes(in));
    v1::DecapsulateRequest request;
    request.set_key_id(key_id);
    request.set_ciphertext(ciphertext.data(), ciphertext.size());
    request.set_fingerprint(fingerprint);
    grpc::ClientContext context;
    connection.Prepare(context);
    // gRPC aborts on a header that it cannot send.
    if (!std::ranges::all_of(route, absl::ascii_isgraph)) {
      return UsageError("--route must be as GenerateEphemeralKeys gave it");
    }
    if (!route.empty()) context.AddMetadata("pqbatch-route", route);
    v1::DecapsulateResponse response;
    RETURN_IF_ERROR(connection.Explain(
        v1::KemService::Stub(channel).Decapsulate(&context, request, &response)));
    return WriteSecret(*response.mutable_shared_secret(), out, force);
  }

  std::string key_id;
  std::string in = "-";
  std::string out = "-";
  std::string fingerprint;
  std::string route;
  bool force = false;
};

struct Decrypt {
  std::vector<Flag> Flags() {
    return {{"--key_id", &key_id, "The key's full id, or its name if the message carries the id.",
             /*required=*/true},
            {"--in", &in, "The message: raw, hex or base64; - for stdin."},
            {"--out", &out, "Where the plaintext goes; - for stdout."},
            {"--associated_data", &associated_data, "The text that was given at encryption."},
            {"--associated_data_file", &associated_data_file, "The same, from a file."},
            {"--hpke", &hpke, "For an HPKE message: KDF,AEAD, such as hkdf-sha256,aes-128-gcm."},
            {"--info", &info, "With --hpke, the text that the sender gave as info."},
            ForceFlag(&force)};
  }

  absl::Status Run(const Connection& connection) const {
    if (!associated_data.empty() && !associated_data_file.empty()) {
      return UsageError("give --associated_data or --associated_data_file, not both");
    }
    v1::DecryptRequest request;
    if (!hpke.empty()) {
      const absl::StatusOr<HpkeOptions> suite = ParseHpkeSuite(hpke);
      if (!suite.ok()) return UsageError(suite.status());
      request.mutable_hpke()->set_kdf_id(suite->kdf_id);
      request.mutable_hpke()->set_aead_id(suite->aead_id);
      request.mutable_hpke()->set_info(info);
    } else if (!info.empty()) {
      return UsageError("--info goes with --hpke");
    }
    RETURN_IF_ERROR(CheckOutput(out, force));
    ASSIGN_OR_RETURN(const auto channel, connection.Open());
    ASSIGN_OR_RETURN(const Bytes message, ReadPublicBytes(in));
    request.set_key_id(key_id);
    request.set_message(message.data(), message.size());
    request.set_associated_data(associated_data);
    if (!associated_data_file.empty()) {
      ASSIGN_OR_RETURN(const auto bytes, ReadInput(associated_data_file, kMaxAssociatedDataBytes));
      request.set_associated_data(bytes.data(), bytes.size());
    }
    grpc::ClientContext context;
    connection.Prepare(context);
    v1::DecryptResponse response;
    RETURN_IF_ERROR(
        connection.Explain(v1::KemService::Stub(channel).Decrypt(&context, request, &response)));
    return WriteSecret(*response.mutable_plaintext(), out, force);
  }

  std::string key_id;
  std::string in = "-";
  std::string out = "-";
  std::string associated_data;
  std::string associated_data_file;
  std::string hpke;
  std::string info;
  bool force = false;
};

struct Health {
  std::vector<Flag> Flags() {
    return {{"--live", &live, "Check liveness, which holds during shutdown too, not readiness."}};
  }

  absl::Status Run(const Connection& connection) const {
    namespace health = grpc::health::v1;
    ASSIGN_OR_RETURN(const auto channel, connection.Open());
    health::HealthCheckRequest request;
    if (live) request.set_service("liveness");
    grpc::ClientContext context;
    connection.Prepare(context);
    health::HealthCheckResponse response;
    RETURN_IF_ERROR(
        connection.Explain(health::Health::Stub(channel).Check(&context, request, &response)));
    RETURN_IF_ERROR(
        Print(health::HealthCheckResponse::ServingStatus_Name(response.status()) + "\n"));
    if (response.status() == health::HealthCheckResponse::SERVING) return absl::OkStatus();
    return absl::UnavailableError("the server is not serving");
  }

  bool live = false;
};

template <typename Action>
Command MakeCommand(const char* name, const char* help) {
  const auto state = std::make_shared<std::pair<Action, Connection>>();
  std::vector<Flag> flags = state->first.Flags();
  for (Flag& flag : state->second.Flags()) flags.push_back(std::move(flag));
  return {.name = name, .help = help, .flags = std::move(flags), .run = [state] {
            return state->first.Run(state->second);
          }};
}

}  // namespace

std::vector<Command> ClientCommands() {
  return {MakeCommand<Decapsulate>("decapsulate", "Recover a shared secret through a server."),
          MakeCommand<Decrypt>("decrypt", "Open a message through a server."),
          MakeCommand<Health>("health", "Ask a server whether it is serving; exit 0 if so.")};
}

}  // namespace pqbatch::cli
