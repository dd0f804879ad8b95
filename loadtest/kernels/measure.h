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
inline constexpr char kKeygen[] = "keygen";

struct Plan {
  std::vector<Isa> isas;
  std::vector<size_t> batch_sizes;      // Of decapsulation. Empty to leave it out.
  std::vector<size_t> key_batch_sizes;  // Of key generation, likewise.
  absl::Duration time;                  // For each batch size.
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
absl::Status Measure(const Scheme& scheme, const Peers& peers, const Plan& plan,
                     const std::function<void(const Measurement&)>& report);

}  // namespace pqbatch::bench
