// How commands reach a server.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <string>
#include <vector>

#include "cli/command.h"

namespace grpc {
class Channel;  // Its header is slow to compile.
}

namespace pqbatch::cli {

class Connection {
 public:
  // The flags that fill in this object.
  std::vector<Flag> Flags();
  // The same, for a command that calls a server only if it is given one in place of `flag`.
  std::vector<Flag> FlagsInsteadOf(const std::string& flag);

  bool has_server() const { return !server_.empty(); }
  const std::string& server() const { return server_; }
  absl::Duration timeout() const { return timeout_; }

  absl::StatusOr<std::shared_ptr<grpc::Channel>> Open() const;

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
