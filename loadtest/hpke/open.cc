// Our side of `./dev bench-hpke`: 64-byte messages, with HKDF-SHA256 and AES-128-GCM.
//
//   open seal SCHEME            prints a new private key and 256 messages to it, in lines of hex
//   open time SCHEME ISA BATCH  reads those, and prints the microseconds to parse, decapsulate and
//                               open one, in batches of BATCH
//
// Every byte of message i's plaintext is i, which each side checks.
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

#include "core/envelopes/envelope.h"
#include "core/schemes/registry.h"
#include "core/simd/isa.h"
#include "tests/support/require.h"
#include "tests/support/testing.h"

namespace pqbatch {
namespace {

using checks::Require;
using checks::ValueOf;

constexpr size_t kPlaintextBytes = 64;
constexpr size_t kLeastSpan = 16;  // Messages that are timed together, as the peers do.
constexpr HpkeOptions kSuite = {.kdf_id = 1, .aead_id = 1};

Binding TheBinding() { return {.info = AsBytes("bench")}; }

void Seal(const Addressee& to) {
  const Envelope& envelope = *ValueOf(ChooseEnvelope(to));
  const KeyPair pair = to.scheme.GenerateKey(to.isa);
  std::cout << Hex(pair.private_key) << '\n';
  for (size_t i = 0; i < kBatchWidth; ++i) {
    Bytes message(ValueOf(envelope.SealedBytes(to, kPlaintextBytes, TheBinding())));
    envelope.Seal(to, ValueOf(to.scheme.Encapsulate(pair.public_key, to.isa)),
                  Bytes(kPlaintextBytes, i), TheBinding(), message);
    std::cout << Hex(message) << '\n';
  }
}

void OpenBatch(const Addressee& to, const PreparedKey& key, std::span<const Bytes> messages,
               std::span<Bytes> plaintexts) {
  const Envelope& envelope = *ValueOf(ChooseEnvelope(to));
  const size_t size = to.scheme.info().secret_bytes;
  SecretBytes secrets(messages.size() * size);
  std::vector<Opening> openings(messages.size());
  std::vector<ByteView> encs(messages.size());
  for (size_t i = 0; i < messages.size(); ++i) {
    openings[i] = {ValueOf(envelope.Parse(to, messages[i], TheBinding())),
                   ByteView(secrets).subspan(i * size, size), plaintexts[i]};
    encs[i] = openings[i].message.kem_ciphertext;
  }
  key.Decapsulate(encs, secrets);
  envelope.Open(to, openings);
  for (const Opening& opening : openings) Require(opening.result.ok(), "each message opens");
}

// A full batch outlasts a turn on a busy core, so this counts CPU time.
double BestMicroseconds(const Addressee& to, size_t batch) {
  std::vector<Bytes> lines;
  for (std::string line; std::cin >> line;) lines.push_back(FromHex(line));
  Require(lines.size() == 1 + kBatchWidth, "the input is what `open seal` prints");
  const auto key = ValueOf(to.scheme.Prepare(lines.front(), to.isa));
  const auto messages = std::span(lines).subspan(1);
  std::vector<Bytes> plaintexts(kBatchWidth, Bytes(kPlaintextBytes));

  const size_t span = std::max(batch, kLeastSpan);
  double best = INFINITY;
  for (const std::clock_t begun = std::clock(); std::clock() - begun < CLOCKS_PER_SEC * 3 / 10;) {
    for (size_t first = 0; first < kBatchWidth; first += span) {
      const std::clock_t start = std::clock();
      for (size_t i = first; i < first + span; i += batch) {
        OpenBatch(to, *key, messages.subspan(i, batch), std::span(plaintexts).subspan(i, batch));
      }
      best = std::min<double>(best, std::clock() - start);
    }
  }
  for (size_t i = 0; i < kBatchWidth; ++i) {
    Require(plaintexts[i] == Bytes(kPlaintextBytes, i), "each plaintext is the one sealed");
  }
  return best * 1e6 / CLOCKS_PER_SEC / span;
}

int Main(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2 && arguments[0] == "seal") {
    Seal({*ValueOf(FindScheme(arguments[1])), "", &kSuite, BestIsa()});
    return 0;
  }
  size_t batch = 0;
  if (arguments.size() != 4 || arguments[0] != "time" || !absl::SimpleAtoi(arguments[3], &batch) ||
      batch == 0 || kBatchWidth % batch != 0) {
    std::cerr << "usage: open seal SCHEME | open time SCHEME ISA BATCH, where BATCH divides 256\n";
    return 2;
  }
  const Addressee to{*ValueOf(FindScheme(arguments[1])), "", &kSuite,
                     ValueOf(ParseIsa(arguments[2]))};
  absl::PrintF("%.3f\n", BestMicroseconds(to, batch));
  return 0;
}

}  // namespace
}  // namespace pqbatch

int main(int argc, char** argv) { return pqbatch::Main({argv + 1, argv + argc}); }
