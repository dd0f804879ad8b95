// How the client commands reach a server.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"

namespace pqbatch::cli {

class Connection {
 public:
  // The flags that fill in this object.
  std::vector<Flag> Flags();

  absl::StatusOr<std::shared_ptr<grpc::Channel>> Open() const;

  // Sets the deadline.
  void Prepare(grpc::ClientContext& context) const;

  // The same status, with its code's name and a hint in the message.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  std::string server_ = "127.0.0.1:50051";
  bool tls_ = false;
  std::string tls_ca_;
  std::string tls_cert_;
  std::string tls_key_;
  std::string tls_server_name_;
  absl::Duration timeout_ = absl::Seconds(10);
};

}  // namespace pqbatch::cli
