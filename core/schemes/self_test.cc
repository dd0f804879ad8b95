#include "core/schemes/self_test.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/status.h"
#include "core/schemes/registry.h"
#include "core/simd/isa.h"

namespace pqbatch {
namespace {

// The seed is all ones, and the bad ciphertext is the byte 1 followed by zeros. The digest is the
// SHA-256 of the public key and that ciphertext's rejection secret, as computed by code that passes
// the test vectors.
struct KnownAnswer {
  const char* scheme;
  size_t batch;  // Enough to reach the scheme's batch path.
  const char* digest;
};

constexpr KnownAnswer kKnownAnswers[] = {
    {"mcbits4096t41", kBatchWidth,
     "2d72a26bee15b86df772a795a3568310a2b0251d43b5126039969eb6a282a340"},
    {"mceliece460896f", kBatchWidth,
     "5992ae9cc65ebf81b9f140f259d101cd34f60e8d47c3cc51f6133d097b45dbe1"},
    {"bikel1", 2, "c18343fbc626692092c2c4a3c46c8f1cdd4c3af020b097da2760784d1ed5d528"},
    {"mlkem768", kBatchWidth, "e7f9224bffaaa085ec50dcd704f149e156975be15f712c9bfbba2af0fc24486e"},
};

absl::StatusOr<bool> Passes(const KnownAnswer& answer, Isa isa) {
  ASSIGN_OR_RETURN(const Scheme* scheme, FindScheme(answer.scheme));
  const SchemeInfo& info = scheme->info();
  ASSIGN_OR_RETURN(const KeyPair key, scheme->KeyFromSeed(Bytes(info.seed_bytes, 0xff), isa));
  ASSIGN_OR_RETURN(const auto prepared, scheme->Prepare(key.private_key, isa));
  ASSIGN_OR_RETURN(const Encapsulation good, scheme->Encapsulate(key.public_key, isa));
  Bytes bad(info.ciphertext_bytes);
  bad[0] = 1;

  std::vector<ByteView> ciphertexts(answer.batch, good.ciphertext);
  for (size_t i = 0; i < ciphertexts.size(); i += 3) ciphertexts[i] = bad;
  Bytes secrets(answer.batch * info.secret_bytes);
  prepared->Decapsulate(ciphertexts, secrets);
  const auto secret = [&](size_t i) {
    return ByteView(secrets).subspan(i * info.secret_bytes, info.secret_bytes);
  };
  bool passes = std::ranges::equal(secret(1), good.secret);
  for (size_t i = 0; i < answer.batch; ++i) {
    passes &= std::ranges::equal(secret(i), secret(i % 3 == 0 ? 0 : 1));
  }
  for (size_t i = 0; i < 2; ++i) {
    Bytes alone(info.secret_bytes);
    prepared->Decapsulate({&ciphertexts[i], 1}, alone);
    passes &= std::ranges::equal(alone, secret(i));
  }
  const std::string digest(AsText(Sha256({key.public_key, secret(0)})));
  return passes && absl::BytesToHexString(digest) == answer.digest;
}

}  // namespace

absl::Status SelfTest(Isa isa) {
  for (const KnownAnswer& answer : kKnownAnswers) {
    if (Passes(answer, isa).value_or(false)) continue;
    return absl::InternalError(absl::StrFormat(
        "the self-test of %s failed on %s, so this build or this CPU computes wrong secrets; try "
        "--isa portable or another machine, and report it",
        answer.scheme, ExactIsaName(isa)));
  }
  return absl::OkStatus();
}

}  // namespace pqbatch
