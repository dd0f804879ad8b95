// A load client on one thread and one connection. It sends bytes that were serialised beforehand,
// so that it costs less than the server that it measures, and checks every answer.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "core/schemes/scheme.h"

namespace grpc {
class Channel;
}

namespace pqbatch::cost {

struct Exchange {
  std::string method;
  std::string request;
  std::string response;       // If empty, any that comes with OK is right,
  size_t response_bytes = 0;  // if it has this size or this is 0.
};

Exchange UnaryExchange(const std::string& key_id, const Encapsulation& sent);
Exchange BatchExchange(const std::string& key_id, std::span<const Encapsulation> sent);
Exchange SpreadExchange(std::span<const std::string> key_ids, std::span<const Encapsulation> sent);
Exchange StreamExchange(const std::string& key_id, const Encapsulation& sent);
// BatchDecrypt of HPKE messages, with HKDF-SHA256 and AES-128-GCM, that all hold `plaintext`.
Exchange HpkeExchange(const std::string& key_id, std::span<const Bytes> messages,
                      ByteView plaintext);
Exchange EncapsulateExchange(const std::string& key_id);
// Encrypt of 64 bytes if `count` is 1, and otherwise BatchEncrypt of so many.
Exchange EncryptExchange(const std::string& key_id, size_t count);
Exchange KeysExchange(const std::string& scheme, size_t count);
Exchange HealthExchange();

class Client {
 public:
  explicit Client(const std::string& address);

  // Makes `count` calls, `concurrency` at a time, taking the exchanges in turn.
  absl::Status Call(std::span<const Exchange> exchanges, size_t count, size_t concurrency) const;

  // The same as messages of one stream.
  absl::Status Stream(const Exchange& exchange, size_t count, size_t concurrency) const;

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace pqbatch::cost
