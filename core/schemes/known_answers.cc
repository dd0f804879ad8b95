#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/status.h"
#include "core/schemes/registry.h"
#include "core/schemes/self_test.h"
#include "core/simd/isa.h"

namespace pqbatch {

absl::StatusOr<std::string> ComputeKnownAnswer(const Scheme& scheme, Isa isa) {
  const SchemeInfo& info = scheme.info();
  Bytes seed(info.seed_bytes, 0xff);
  absl::StatusOr<KeyPair> made = scheme.KeyFromSeed(seed, isa);
  if (!made.ok()) {  // NTRU draws the zero polynomial from it.
    Shake256({seed}, seed);
    made = scheme.KeyFromSeed(seed, isa);
  }
  ASSIGN_OR_RETURN(const KeyPair key, std::move(made));
  ASSIGN_OR_RETURN(const auto prepared, scheme.Prepare(key.private_key, isa));
  ASSIGN_OR_RETURN(const Encapsulation good, scheme.Encapsulate(key.public_key, isa));
  Bytes bad(info.ciphertext_bytes);
  bad[0] = 1;
  if (!scheme.CheckCiphertext(bad).ok()) std::ranges::fill(bad, 1);

  const size_t batch = std::max<size_t>(info.pace.decapsulation_batch, 2);
  std::vector<ByteView> ciphertexts(batch, good.ciphertext);
  for (size_t i = 0; i < batch; i += 3) ciphertexts[i] = bad;
  Bytes secrets(batch * info.secret_bytes);
  prepared->Decapsulate(ciphertexts, secrets);
  const auto secret = [&](size_t i) {
    return ByteView(secrets).subspan(i * info.secret_bytes, info.secret_bytes);
  };
  bool agree = std::ranges::equal(secret(1), good.secret);
  for (size_t i = 0; i < batch; ++i) {
    agree &= std::ranges::equal(secret(i), secret(i % 3 == 0 ? 0 : 1));
  }
  for (size_t i = 0; i < 2; ++i) {
    Bytes alone(info.secret_bytes);
    prepared->Decapsulate({&ciphertexts[i], 1}, alone);
    agree &= std::ranges::equal(alone, secret(i));
  }
  if (!agree) return absl::InternalError("one ciphertext gives different secrets");
  return absl::BytesToHexString(std::string(AsText(Sha256({key.public_key, secret(0)}))));
}

absl::Status SelfTest(Isa isa) {
  for (const Scheme* scheme : AllSchemes()) {
    const Coverage& coverage = scheme->info().coverage;
    if (!coverage.at_start_up) continue;
    const absl::StatusOr<std::string> answer = ComputeKnownAnswer(*scheme, isa);
    if (answer.ok() && *answer == coverage.known_answer) continue;
    return absl::InternalError(absl::StrFormat(
        "the self-test of %s failed on %s, so this build or this CPU computes wrong secrets; try "
        "--isa portable or another machine, and report it",
        scheme->name(), ExactIsaName(isa)));
  }
  return absl::OkStatus();
}

}  // namespace pqbatch
