// What the server and the commands know of a key-encapsulation scheme.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/hash.h"
#include "core/base/secret.h"
#include "core/simd/dispatch.h"

namespace pqbatch {

// The number of ciphertexts that one pass decodes.
inline constexpr size_t kBatchWidth = 256;

enum class MessageFormat {
  kStandard,  // A header that names the key, then ChaCha20-Poly1305.
  kMcBits,    // The McBits paper's: Poly1305 and Salsa20, with no header.
};

// How a scheme's work is best grouped. None of it bears on safety.
struct Pace {
  // The most ciphertexts, and key pairs, that cost less together than apart.
  size_t decapsulation_batch = kBatchWidth;
  size_t keygen_batch = 1;
  // Whether one decapsulation takes about as long as waking a thread.
  bool quick_alone = true;
};

struct SchemeInfo {
  std::string name;      // Canonical, in lower case.
  std::string standing;  // One line: how far to trust it, and what it is for.
  size_t seed_bytes;     // What key generation consumes.
  size_t public_key_bytes;
  size_t private_key_bytes;
  size_t ciphertext_bytes;
  size_t secret_bytes;
  bool standard_seed = true;  // False if the scheme defines no seed, and ours may change.
  bool reusable = true;       // False if decapsulating twice with one key endangers it.
  Pace pace = {};
  MessageFormat message_format = MessageFormat::kStandard;
  // The size of a second form of the private key, or 0. Key generation never makes it, but whatever
  // takes a private key takes either form. ML-KEM's expanded key cannot be turned into its seed.
  size_t expanded_private_key_bytes = 0;
};

struct KeyPair {
  Bytes public_key;
  SecretBytes private_key;
};

struct Encapsulation {
  Bytes ciphertext;
  SecretBytes secret;
};

// A private key in the form in which it decapsulates, on one instruction set. Thread-safe.
class PreparedKey {
 public:
  virtual ~PreparedKey() = default;

  // Writes the secret of ciphertexts[i] at secrets[i * secret_bytes], for any number of them. Each
  // must have passed CheckCiphertext. One that fails to decode yields a pseudorandom secret.
  //   ciphertexts  public
  //   secrets      secret, including whether each one decoded
  // Cost: depends on the number of ciphertexts alone. Least per item at multiples of kBatchWidth.
  virtual void Decapsulate(std::span<const ByteView> ciphertexts,
                           MutableByteView secrets) const = 0;

  // What the key keeps allocated.
  virtual size_t memory_bytes() const = 0;
};

// Stateless and thread-safe. The Do methods get arguments whose sizes are checked. Errors
// are INVALID_ARGUMENT; they name the cause and the cure, and depend on no ciphertext's decoding.
class Scheme {
 public:
  explicit Scheme(SchemeInfo info) : info_(std::move(info)) {}
  virtual ~Scheme() = default;

  const SchemeInfo& info() const { return info_; }
  const std::string& name() const { return info_.name; }

  // The length and the padding bits. Cheap.
  absl::Status CheckCiphertext(ByteView ciphertext) const;
  absl::Status CheckPublicKey(ByteView public_key) const;

  // Whether a private key, in either form, has this size.
  bool IsPrivateKeySize(size_t size) const;

  // Each key is the one that its seed gives alone, but many at once may cost less.
  absl::StatusOr<KeyPair> KeyFromSeed(ByteView seed, Isa isa) const;
  std::vector<KeyPair> GenerateKeys(size_t count, Isa isa) const;
  KeyPair GenerateKey(Isa isa) const;

  // Rebuilds the public key, and fails if the private key's parts do not fit each other. Takes up
  // to a few hundred milliseconds.
  absl::StatusOr<Bytes> DerivePublicKey(ByteView private_key, Isa isa) const;

  // Takes up to a few milliseconds. A hybrid's secrets depend on the SHA3-256 of its public key,
  // so it derives that key unless it is given the hash.
  absl::StatusOr<std::unique_ptr<PreparedKey>> Prepare(
      ByteView private_key, Isa isa, const std::optional<Digest256>& public_key_sha3 = {}) const;

  absl::StatusOr<Encapsulation> Encapsulate(ByteView public_key, Isa isa) const;

  // A round trip from the private key alone, at far less cost than deriving the public key. It
  // fails if `prepared` does not recover the secret that a sender to `private_key` would get.
  absl::Status CheckRoundTrip(ByteView private_key, const PreparedKey& prepared, Isa isa,
                              const std::optional<Digest256>& public_key_sha3 = {}) const;

  // A round trip from the public key to the private key.
  absl::Status CheckKeyPair(const KeyPair& pair, Isa isa) const;

  // The rest is for schemes, and for hybrids to call on their parts.

  struct PrivateKeyRef {
    ByteView bytes;
    std::optional<Digest256> public_key_sha3;
  };

  // One key for each seed_bytes of `seeds`.
  virtual std::vector<KeyPair> DoGenerateKeys(ByteView seeds, Isa isa) const = 0;
  virtual absl::StatusOr<Bytes> DoDerivePublicKey(ByteView private_key, Isa isa) const = 0;
  virtual absl::StatusOr<std::unique_ptr<PreparedKey>> DoPrepare(const PrivateKeyRef& key,
                                                                 Isa isa) const = 0;
  virtual Encapsulation DoEncapsulate(ByteView public_key, Isa isa) const = 0;

  // By default, derives the public key and encapsulates to it.
  virtual absl::StatusOr<Encapsulation> DoEncapsulateToSelf(const PrivateKeyRef& key,
                                                            Isa isa) const;

  // By default, any contents are well-formed.
  virtual absl::Status DoCheckCiphertext(ByteView ciphertext) const;
  virtual absl::Status DoCheckPublicKey(ByteView public_key) const;

 private:
  absl::Status CheckSize(const char* what, size_t size, size_t expected) const;
  absl::Status CheckPrivateKeySize(size_t size) const;

  SchemeInfo info_;
};

}  // namespace pqbatch
