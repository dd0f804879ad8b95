// The server's certificate, its key, and the authorities that sign its clients' certificates.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <ctime>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/secret.h"
#include "util/mutex.h"

namespace pqbatch {

struct TlsPaths {
  std::string certificate;
  std::string key;
  std::string client_ca;  // Empty unless clients must have certificates.
};

// PEM, each ending in a zero byte.
struct TlsMaterial {
  SecretBytes certificate;
  SecretBytes key;
  SecretBytes client_ca;
  time_t expiry = 0;
};

// Checks that the certificate and the key are whole, fit each other and have not expired, and
// returns when they will. It serves for a client's too. The paths are for the errors.
absl::StatusOr<time_t> CheckTlsIdentity(const TlsPaths& paths, std::string_view certificate_pem,
                                        std::string_view key_pem);

// Thread-safe.
class TlsFiles {
 public:
  explicit TlsFiles(TlsPaths paths) : paths_(std::move(paths)) {}

  // Reads the files, and switches to them only if they are whole, fit each other and have not
  // expired.
  absl::Status Reload();

  // Null before the first successful Reload.
  std::shared_ptr<const TlsMaterial> current() const;

  bool verifies_clients() const { return !paths_.client_ca.empty(); }
  std::vector<std::string> files() const;

 private:
  const TlsPaths paths_;
  mutable Mutex mutex_;
  std::shared_ptr<const TlsMaterial> current_ GUARDED_BY(mutex_);
};

}  // namespace pqbatch
