// Other people's libraries, to be timed beside ours. All but libsodium are loaded at run time.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/schemes/scheme.h"

namespace pqbatch::bench {

// One scheme in a peer library. The functions take one item, and return whether they succeeded.
struct PeerKem {
  std::string library;   // Such as "libmceliece".
  const Scheme* scheme;  // Ours with the same bytes.
  size_t private_key_bytes;
  std::function<bool(uint8_t* public_key, uint8_t* private_key)> generate_key;
  std::function<bool(uint8_t* ciphertext, uint8_t* secret, const uint8_t* public_key)> encapsulate;
  std::function<bool(uint8_t* secret, const uint8_t* ciphertext, const uint8_t* private_key)>
      decapsulate;
};

// A key pair that a peer made, and a ciphertext for it.
struct PeerSample {
  KeyPair key;
  Encapsulation sent;
};

class Peers {
 public:
  // Each path is the shared library, or the directory that it was installed or unpacked into; an
  // empty one leaves that peer out. The libraries stay loaded for as long as the process lives.
  static absl::StatusOr<Peers> Load(const std::string& libmceliece, const std::string& liboqs,
                                    const std::string& libcrux = "",
                                    const std::string& libntruprime = "");

  // The peer that the scheme's row names, if it is loaded.
  absl::StatusOr<std::optional<PeerKem>> For(const Scheme& scheme) const;

  // That one, and then libcrux if it is loaded and has the scheme.
  absl::StatusOr<std::vector<PeerKem>> AllFor(const Scheme& scheme) const;

 private:
  void* libmceliece_ = nullptr;
  void* liboqs_ = nullptr;
  void* libcrux_ = nullptr;
  void* libntruprime_ = nullptr;
};

absl::StatusOr<PeerSample> MakePeerSample(const PeerKem& peer);

// Fails unless the peer and peer.scheme get the same secrets with the sample's key: from the peer's
// ciphertext, from one of ours, and from a damaged one.
absl::Status CheckAgreement(const PeerKem& peer, const PeerSample& sample, Isa isa);

}  // namespace pqbatch::bench
