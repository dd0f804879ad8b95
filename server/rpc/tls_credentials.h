#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/rpc/tls_files.h"

namespace pqbatch {

// Credentials for one listener, whose every handshake uses what `files` holds at that moment.
// gRPC's own file watcher would refuse all handshakes after reading a certificate and a key that
// do not fit. `files` is loaded, and it and the result outlive the server.
std::shared_ptr<grpc::ServerCredentials> ReloadingTlsCredentials(const TlsFiles& files);

}  // namespace pqbatch
