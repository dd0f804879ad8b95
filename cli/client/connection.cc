#include "cli/client/connection.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "cli/io/input.h"
#include "core/base/status.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kMaxPemBytes = 4 << 20;

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  ASSIGN_OR_RETURN(const SecretBytes bytes, ReadInput(path, kMaxPemBytes));
  std::string pem(AsText(bytes));
  if (pem.find("-----BEGIN ") != std::string::npos) return pem;
  return absl::InvalidArgumentError(path + " is not in PEM form");
}

}  // namespace

std::vector<Flag> Connection::Flags() {
  return {
      {"--server", &server_, "HOST:PORT or unix:PATH."},
      {"--tls", &tls_, "Use TLS, with the system's authorities. Any other --tls flag implies it."},
      {"--tls_ca", &tls_ca_, "PEM authorities that sign the server's certificate."},
      {"--tls_cert", &tls_cert_, "PEM certificate chain of this client."},
      {"--tls_key", &tls_key_, "PEM private key of --tls_cert."},
      {"--tls_server_name", &tls_server_name_,
       "The name on the server's certificate, if it is not the host of --server."},
      {"--timeout", &timeout_, "How long to wait for the answer."},
  };
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Connection::Open() const {
  if (tls_cert_.empty() != tls_key_.empty())
    return UsageError("--tls_cert and --tls_key go together");
  grpc::ChannelArguments arguments;
  // A proxy that the environment names for HTTP would otherwise see the secrets go by.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!tls_ && tls_ca_.empty() && tls_cert_.empty() && tls_server_name_.empty()) {
    return grpc::CreateCustomChannel(server_, grpc::InsecureChannelCredentials(), arguments);
  }
  grpc::SslCredentialsOptions options;
  ASSIGN_OR_RETURN(options.pem_root_certs, ReadPem(tls_ca_));
  ASSIGN_OR_RETURN(options.pem_cert_chain, ReadPem(tls_cert_));
  ASSIGN_OR_RETURN(options.pem_private_key, ReadPem(tls_key_));
  if (!tls_server_name_.empty()) arguments.SetSslTargetNameOverride(tls_server_name_);
  return grpc::CreateCustomChannel(server_, grpc::SslCredentials(options), arguments);
}

void Connection::Prepare(grpc::ClientContext& context) const {
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout_));
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  std::string message = absl::StrCat(absl::StatusCodeToString(code), ": ", status.error_message());
  if (code == absl::StatusCode::kUnavailable) {
    absl::StrAppend(&message, "; check that a server runs at ", server_,
                    " (--server), and that the --tls flags fit it");
  }
  return {code, message};
}

}  // namespace pqbatch::cli
