// Times one scheme's operations, on several instruction sets and beside a peer.
#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <functional>
#include <string>
#include <vector>

#include "core/schemes/scheme.h"
#include "loadtest/kernels/peers.h"
#include "loadtest/kernels/timing.h"

namespace pqbatch::bench {

inline constexpr char kDecapsulate[] = "decapsulate";
inline constexpr char kEncapsulate[] = "encapsulate";
inline constexpr char kEncrypt[] = "encrypt";  // Of 64 bytes, in the scheme's default envelope.
inline constexpr char kKeygen[] = "keygen";

// The batch sizes of one operation.
struct Sweep {
  std::string operation;
  std::vector<size_t> batch_sizes;
};

struct Plan {
  std::vector<Isa> isas;
  std::vector<Sweep> sweeps;
  size_t keys = 1;      // How many the ciphertexts of a decapsulation are spread over.
  absl::Duration time;  // For each batch size.
};

struct Measurement {
  std::string scheme;
  std::string operation;
  Isa isa;
  size_t batch_size;
  Cost cost;
  std::string peer;  // Its library and scheme; empty if there is none.
  double peer_cycles;
};

// Calls `report` as results come. Fails if our code gets a wrong secret, or another than the peer.
// `peer` may be null. It has one key, and beside our encryption it only encapsulates.
absl::Status Measure(const Scheme& scheme, const PeerKem* peer, const Plan& plan,
                     const std::function<void(const Measurement&)>& report);

}  // namespace pqbatch::bench
