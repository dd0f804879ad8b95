#include "loadtest/cost/rewrap.h"

#include <absl/strings/str_format.h>

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/envelopes/envelope.h"
#include "core/schemes/registry.h"
#include "pqbatch/v1/kem.pb.h"

namespace pqbatch::cost {
namespace {

constexpr char kDestination[] = "new/1";

struct Move {
  const char* from;
  const char* to;
  size_t plaintext_bytes;
};

constexpr Move kMoves[] = {
    {"mceliece6688128f", "mceliece6688128f+mlkem768", 64},
    {"mceliece6688128f", "xwing", 64},
    {"mceliece348864f", "mlkem768", 64},
    {"mceliece348864f", "mlkem768", 4096},
};

// The three calls, in the order of the table's columns. A new message is random, so only its size
// is checked.
absl::StatusOr<std::vector<Exchange>> ExchangesFor(const Workload& workload, const Move& move) {
  ASSIGN_OR_RETURN(const Scheme* const scheme, FindScheme(move.to));
  const Addressee from{*workload.scheme, workload.key_ids[0]};
  const Addressee to{*scheme, kDestination};
  const std::string plaintext(move.plaintext_bytes, 'p');
  ASSIGN_OR_RETURN(const Envelope* const envelope, ChooseEnvelope(from));
  ASSIGN_OR_RETURN(const size_t old_bytes, envelope->SealedBytes(from, plaintext.size(), {}));
  ASSIGN_OR_RETURN(const size_t new_bytes, envelope->SealedBytes(to, plaintext.size(), {}));

  v1::BatchDecryptRequest decrypt;
  v1::BatchDecryptResponse opened;
  v1::BatchEncryptRequest encrypt;
  v1::BatchEncryptResponse sealed;
  Bytes message(old_bytes);
  for (const Encapsulation& sent : workload.sent) {
    envelope->Seal(from, Encapsulation(sent), AsBytes(plaintext), {}, message);
    decrypt.add_messages(message.data(), message.size());
    opened.add_results()->set_plaintext(plaintext);
    encrypt.add_plaintexts(plaintext);
    sealed.add_results()->mutable_message()->resize(new_bytes);
  }
  decrypt.set_key_id(workload.key_ids[0]);
  encrypt.set_key_id(kDestination);
  sealed.set_key_id(kDestination);
  v1::RewrapRequest rewrap;
  rewrap.set_key_id(decrypt.key_id());
  *rewrap.mutable_messages() = decrypt.messages();
  rewrap.set_destination_key_id(kDestination);

  const std::string path = "/pqbatch.v1.KemService/";
  return std::vector<Exchange>{
      {path + "BatchDecrypt", decrypt.SerializeAsString(), opened.SerializeAsString()},
      {path + "BatchEncrypt", encrypt.SerializeAsString(), "", sealed.ByteSizeLong()},
      {path + "Rewrap", rewrap.SerializeAsString(), "", sealed.ByteSizeLong()}};
}

}  // namespace

absl::Status BesideDecryptAndEncrypt(const Lab& lab) {
  constexpr size_t kCalls = 8;
  absl::PrintF("Rewrap, BatchDecrypt and BatchEncrypt of 256 messages: cycles per message\n");
  absl::PrintF("%-17s %-26s %5s %8s %8s %8s %14s\n", "from", "to", "bytes", "decrypt", "encrypt",
               "rewrap", "rewrap/(d + e)");
  for (const Move& move : kMoves) {
    ASSIGN_OR_RETURN(const Workload workload, lab.MakeWorkload(move.from, 1));
    RETURN_IF_ERROR(RunProgram({lab.pqbatch, "keygen", "--key_dir", workload.key_dir, "--name",
                                "new", "--scheme", move.to},
                               workload.key_file + ".log"));
    ASSIGN_OR_RETURN(const Target target, lab.Serve(workload.key_dir));
    ASSIGN_OR_RETURN(const std::vector<Exchange> exchanges, ExchangesFor(workload, move));
    RETURN_IF_ERROR(target.client.Call(exchanges, exchanges.size(), 1));  // Fills the key cache.
    const auto trial = [&](const Exchange& exchange) {
      return ServerTrial(target, kCalls * kBatchWidth,
                         [&] { return target.client.Call({&exchange, 1}, kCalls, 4); });
    };
    ASSIGN_OR_RETURN(const auto cost,
                     lab.Compare({trial(exchanges[0]), trial(exchanges[1]), trial(exchanges[2])}));
    absl::PrintF("%-17s %-26s %5d %8.0f %8.0f %8.0f %14.2f\n", move.from, move.to,
                 move.plaintext_bytes, cost[0], cost[1], cost[2], cost[2] / (cost[0] + cost[1]));
  }
  return absl::OkStatus();
}

}  // namespace pqbatch::cost
