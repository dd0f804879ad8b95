#include "loadtest/kernels/measure.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/simd/isa.h"

namespace pqbatch::bench {
namespace {

// Successive calls start at different ciphertexts, so that a small batch does not always find the
// same table entries in the cache.
constexpr size_t kStarts = 16;

// Ciphertexts under one key, all different, and their secrets.
struct Workload {
  std::vector<Bytes> ciphertexts;
  std::vector<ByteView> views;
  SecretBytes secrets;
};

absl::StatusOr<Workload> MakeWorkload(const Scheme& scheme, ByteView public_key, size_t count) {
  Workload workload;
  for (size_t i = 0; i < count; ++i) {
    ASSIGN_OR_RETURN(Encapsulation sent, scheme.Encapsulate(public_key, BestIsa()));
    workload.ciphertexts.push_back(std::move(sent.ciphertext));
    workload.views.emplace_back(workload.ciphertexts.back());
    workload.secrets.insert(workload.secrets.end(), sent.secret.begin(), sent.secret.end());
  }
  return workload;
}

class SchemeBench {
 public:
  SchemeBench(const Scheme& scheme, const Plan& plan,
              const std::function<void(const Measurement&)>& report)
      : scheme_(scheme), plan_(plan), report_(report) {}

  absl::Status AddPeer(const Peers& peers) {
    ASSIGN_OR_RETURN(peer_, peers.For(scheme_));
    if (!peer_) return absl::OkStatus();
    ASSIGN_OR_RETURN(sample_, MakePeerSample(*peer_));
    for (const Isa isa : plan_.isas) RETURN_IF_ERROR(CheckAgreement(*peer_, sample_, isa));
    return absl::OkStatus();
  }

  absl::Status MeasureDecapsulation() const {
    if (plan_.batch_sizes.empty()) return absl::OkStatus();
    const KeyPair key = scheme_.GenerateKey(BestIsa());
    const size_t count = std::ranges::max(plan_.batch_sizes) + kStarts - 1;
    ASSIGN_OR_RETURN(const Workload workload, MakeWorkload(scheme_, key.public_key, count));
    const Digest256 public_key_sha3 = Sha3_256({key.public_key});
    std::vector<std::unique_ptr<PreparedKey>> prepared;
    for (const Isa isa : plan_.isas) {
      ASSIGN_OR_RETURN(prepared.emplace_back(),
                       scheme_.Prepare(key.private_key, isa, public_key_sha3));
    }
    for (const size_t size : plan_.batch_sizes) {
      RETURN_IF_ERROR(MeasureBatch(prepared, workload, size));
    }
    return absl::OkStatus();
  }

  void MeasureKeygen() const {
    KeyPair peer_key = sample_.key;
    for (const size_t size : plan_.key_batch_sizes) {
      std::vector<Contender> ours;
      ours.reserve(plan_.isas.size());
      for (const Isa isa : plan_.isas) {
        ours.push_back({[this, size, isa] { scheme_.GenerateKeys(size, isa); }, size});
      }
      Race(kKeygen, ours,
           [&] { peer_->generate_key(peer_key.public_key.data(), peer_key.private_key.data()); });
    }
  }

 private:
  absl::Status MeasureBatch(const std::vector<std::unique_ptr<PreparedKey>>& prepared,
                            const Workload& workload, size_t size) const {
    SecretBytes secrets(size * scheme_.info().secret_bytes);
    std::vector<Contender> ours;
    for (size_t i = 0; i < prepared.size(); ++i) {
      auto run = [&, key = prepared[i].get(), calls = size_t{0}]() mutable {
        key->Decapsulate(std::span(workload.views).subspan(calls++ % kStarts, size), secrets);
      };
      std::ranges::fill(secrets, 0);
      run();
      if (!std::equal(secrets.begin(), secrets.end(), workload.secrets.begin())) {
        return absl::InternalError(
            absl::StrFormat("%s gets a wrong secret on %s in a batch of %d; please report this",
                            scheme_.name(), ExactIsaName(plan_.isas[i]), size));
      }
      ours.push_back({run, size});
    }
    SecretBytes peer_secret = sample_.sent.secret;
    Race(kDecapsulate, ours, [&] {
      peer_->decapsulate(peer_secret.data(), sample_.sent.ciphertext.data(),
                         sample_.key.private_key.data());
    });
    return absl::OkStatus();
  }

  // `contenders` has one for each instruction set.
  void Race(const char* operation, std::vector<Contender> contenders,
            const std::function<void()>& run_peer) const {
    if (peer_) contenders.push_back({run_peer});
    const std::vector<Cost> costs = BestOfTurns(contenders, plan_.time);
    for (size_t i = 0; i < plan_.isas.size(); ++i) {
      report_({.scheme = scheme_.name(),
               .operation = operation,
               .isa = plan_.isas[i],
               .batch_size = contenders[i].items,
               .cost = costs[i],
               .peer = peer_ ? absl::StrCat(peer_->library, " ", peer_->scheme->name()) : "",
               .peer_cycles = peer_ ? costs.back().cycles : 0});
    }
  }

  const Scheme& scheme_;
  const Plan& plan_;
  const std::function<void(const Measurement&)>& report_;
  std::optional<PeerKem> peer_;
  PeerSample sample_;
};

}  // namespace

absl::Status Measure(const Scheme& scheme, const Peers& peers, const Plan& plan,
                     const std::function<void(const Measurement&)>& report) {
  SchemeBench bench(scheme, plan, report);
  RETURN_IF_ERROR(bench.AddPeer(peers));
  RETURN_IF_ERROR(bench.MeasureDecapsulation());
  bench.MeasureKeygen();
  return absl::OkStatus();
}

}  // namespace pqbatch::bench
