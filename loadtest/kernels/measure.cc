#include "loadtest/kernels/measure.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <memory>

#include "core/base/hash.h"
#include "core/base/stage_timer.h"
#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "core/simd/isa.h"

namespace pqbatch::bench {
namespace {

// Successive calls start at different ciphertexts, so that a small batch does not always find the
// same table entries in the cache.
constexpr size_t kStarts = 16;

constexpr size_t kPlaintextBytes = 64;

using Run = std::function<void()>;

// Ciphertexts under one key, all different, and their secrets.
struct Workload {
  explicit Workload(std::vector<Encapsulation> all) : sent(std::move(all)) {
    for (const Encapsulation& one : sent) {
      views.emplace_back(one.ciphertext);
      secrets.insert(secrets.end(), one.secret.begin(), one.secret.end());
    }
  }

  std::vector<Encapsulation> sent;
  std::vector<ByteView> views;
  SecretBytes secrets;
};

// The scheme's key, as one instruction set uses it.
struct Side {
  Isa isa;
  std::unique_ptr<PreparedPublicKey> sender;
  // Copies, each with memory of its own. Constant-time code costs the same under different keys.
  std::vector<std::unique_ptr<PreparedKey>> receivers;
};

class SchemeBench {
 public:
  SchemeBench(const Scheme& scheme, const PeerKem* peer, const Plan& plan)
      : scheme_(scheme), peer_(peer), plan_(plan) {}

  absl::Status Measure(const std::function<void(const Measurement&)>& report) {
    if (peer_ != nullptr) {
      ASSIGN_OR_RETURN(sample_, MakePeerSample(*peer_));
      for (const Isa isa : plan_.isas) RETURN_IF_ERROR(CheckAgreement(*peer_, sample_, isa));
    }
    for (const Isa isa : plan_.isas) sides_.push_back({isa, nullptr, {}});
    for (const auto& [operation, sizes] : plan_.sweeps) {
      if (operation != kKeygen) RETURN_IF_ERROR(PrepareKey());
      if (operation == kDecapsulate) {
        workload_ = Workload(sides_.back().sender->Encapsulate(std::ranges::max(sizes) + kStarts));
      }
      for (const size_t size : sizes) RETURN_IF_ERROR(Race(operation, size, report));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status PrepareKey() {
    if (!key_.public_key.empty()) return absl::OkStatus();
    key_ = scheme_.GenerateKey(BestIsa());
    const Digest256 hash = Sha3_256({key_.public_key});
    for (Side& side : sides_) {
      ASSIGN_OR_RETURN(side.sender, scheme_.PreparePublicKey(key_.public_key, side.isa));
      side.receivers.resize(plan_.keys);
      for (auto& receiver : side.receivers) {
        ASSIGN_OR_RETURN(receiver, scheme_.Prepare(key_.private_key, side.isa, hash));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Race(const std::string& operation, size_t size,
                    const std::function<void(const Measurement&)>& report) const {
    std::vector<Contender> contenders;
    for (const Side& side : sides_) {
      ASSIGN_OR_RETURN(const Run run, Ours(operation, side, size));
      contenders.push_back({run, size, /*wide=*/side.isa >= Isa::kAvx512});
    }
    if (peer_ != nullptr) contenders.push_back({Theirs(operation)});
    const std::vector<Cost> costs = BestOfTurns(contenders, plan_.time);
    for (size_t i = 0; i < sides_.size(); ++i) {
      report({.scheme = scheme_.name(),
              .operation = operation,
              .isa = sides_[i].isa,
              .batch_size = size,
              .cost = costs[i],
              .peer = peer_ ? absl::StrCat(peer_->library, " ", peer_->scheme->name()) : "",
              .peer_cycles = peer_ ? costs.back().cycles : 0});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Run> Ours(const std::string& operation, const Side& side, size_t size) const {
    if (operation == kKeygen)
      return Run([this, &side, size] { scheme_.GenerateKeys(size, side.isa); });
    if (operation == kDecapsulate) {
      RETURN_IF_ERROR(CheckSecrets(side, workload_, size));
      SecretBytes secrets(size * scheme_.info().secret_bytes);
      return Run([this, &side, size, secrets, call = size_t{0}]() mutable {
        ++call;
        Decapsulate(side, call * size, std::span(workload_.views).subspan(call % kStarts, size),
                    secrets);
      });
    }
    RETURN_IF_ERROR(CheckSecrets(side, Workload(side.sender->Encapsulate(size)), size));
    if (operation == kEncapsulate) return Run([&side, size] { side.sender->Encapsulate(size); });
    const Addressee to{scheme_, "bench/1", nullptr, side.isa};
    ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(to));
    ASSIGN_OR_RETURN(const size_t sealed, envelope->SealedBytes(to, kPlaintextBytes, {}));
    return Run([&side, size, to, envelope, message = Bytes(sealed)]() mutable {
      constexpr uint8_t kPlaintext[kPlaintextBytes] = {};
      for (Encapsulation& fresh : side.sender->Encapsulate(size)) {
        envelope->Seal(to, std::move(fresh), kPlaintext, {}, message);
      }
      EndStage("seal");
    });
  }

  Run Theirs(const std::string& operation) const {
    return [peer = peer_, sample = sample_, keygen = operation == kKeygen,
            receives = operation == kDecapsulate]() mutable {
      auto& [key, sent] = sample;
      if (keygen) {
        peer->generate_key(key.public_key.data(), key.private_key.data());
      } else if (receives) {
        peer->decapsulate(sent.secret.data(), sent.ciphertext.data(), key.private_key.data());
      } else {
        peer->encapsulate(sent.ciphertext.data(), sent.secret.data(), key.public_key.data());
      }
    };
  }

  // Spreads the ciphertexts evenly over the keys from `first_key` on, each key's side by side.
  void Decapsulate(const Side& side, size_t first_key, std::span<const ByteView> ciphertexts,
                   MutableByteView secrets) const {
    if (plan_.keys == 1) return side.receivers.front()->Decapsulate(ciphertexts, secrets);
    std::vector<const PreparedKey*> keys(ciphertexts.size());
    const size_t used = std::min(plan_.keys, keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      keys[i] = side.receivers[(first_key + i * used / keys.size()) % plan_.keys].get();
    }
    scheme_.DecapsulateAcrossKeys(keys, ciphertexts, secrets);
  }

  absl::Status CheckSecrets(const Side& side, const Workload& workload, size_t size) const {
    SecretBytes secrets(size * scheme_.info().secret_bytes);
    Decapsulate(side, 0, std::span(workload.views).first(size), secrets);
    if (std::equal(secrets.begin(), secrets.end(), workload.secrets.begin()))
      return absl::OkStatus();
    return absl::InternalError(
        absl::StrFormat("%s gets a wrong secret on %s in a batch of %d; please report this",
                        scheme_.name(), ExactIsaName(side.isa), size));
  }

  const Scheme& scheme_;
  const PeerKem* const peer_;
  const Plan& plan_;
  PeerSample sample_;
  KeyPair key_;
  std::vector<Side> sides_;  // One for each instruction set.
  Workload workload_{std::vector<Encapsulation>()};
};

}  // namespace

absl::Status Measure(const Scheme& scheme, const PeerKem* peer, const Plan& plan,
                     const std::function<void(const Measurement&)>& report) {
  return SchemeBench(scheme, peer, plan).Measure(report);
}

}  // namespace pqbatch::bench
