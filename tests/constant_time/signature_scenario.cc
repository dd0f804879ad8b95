#include "tests/constant_time/signature_scenario.h"

#include "core/base/random.h"
#include "tests/support/require.h"

namespace pqbatch::checks {

Scenario SignatureScenario(const study::SignatureScheme& scheme) {
  return {
      scheme.info().name, [&scheme](Watcher& watcher, Isa isa) {
        const ByteView message = AsBytes("message");
        const SecretBytes key_seed = RandomSecret(study::kSeedBytes);
        const SecretBytes signing_seed = RandomSecret(study::kSeedBytes);
        KeyPair key;
        study::Signer signer;
        Bytes signature;
        watcher.Step("generate", [&] { key = scheme.GenerateKey(key_seed, isa, study::Silently); });
        watcher.ExpectSecret(key.private_key);
        watcher.Step("prepare", [&] { signer = ValueOf(scheme.Prepare(key.private_key, isa)); });
        watcher.Step("sign", [&] { signature = signer(message, signing_seed, study::Silently); });
        Require(scheme.Verify(key.public_key, message, signature, isa), "the signature is valid");
      }};
}

}  // namespace pqbatch::checks
