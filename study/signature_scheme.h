// The signature schemes of the papers. They are weak or broken, and are here to be studied.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/secret.h"
#include "core/schemes/scheme.h"
#include "core/simd/dispatch.h"

namespace pqbatch::study {

inline constexpr size_t kSeedBytes = 32;

// Hears how far long work has come, such as 3 "codes tried". The count is public.
using Progress = std::function<void(uint64_t count, const char* what)>;
inline void Silently(uint64_t /*count*/, const char* /*what*/) {}

// Signs under one key. The time depends on the number of attempts, which says nothing of the key.
//   seed  secret; kSeedBytes that no other message is signed with
using Signer = std::function<Bytes(ByteView message, ByteView seed, const Progress& progress)>;

class SignatureScheme {
 public:
  struct Info {
    std::string name;
    std::string standing;
    size_t public_key_bytes;
    size_t private_key_bytes;
    size_t signature_bytes;
  };

  explicit SignatureScheme(Info info) : info_(std::move(info)) {}
  virtual ~SignatureScheme() = default;

  const Info& info() const { return info_; }

  // Seeds and keys have their right sizes. A signature may be anything.
  virtual KeyPair GenerateKey(ByteView seed, Isa isa, const Progress& progress) const = 0;
  virtual absl::StatusOr<Signer> Prepare(ByteView private_key, Isa isa) const = 0;
  virtual bool Verify(ByteView public_key, ByteView message, ByteView signature, Isa isa) const = 0;

 private:
  Info info_;
};

const SignatureScheme& Glp512();
const SignatureScheme& Cfs20t8();
const SignatureScheme& Cfs12t6();

inline std::vector<const SignatureScheme*> SignatureSchemes() {
  return {&Glp512(), &Cfs20t8(), &Cfs12t6()};
}

}  // namespace pqbatch::study
