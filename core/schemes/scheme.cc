#include "core/schemes/scheme.h"

#include <absl/strings/str_format.h>

#include "core/base/constant_time.h"
#include "core/base/random.h"
#include "core/base/status.h"

namespace pqbatch {
namespace {

// More than any scheme's key generation, preparation or encapsulation uses.
constexpr size_t kStackBytes = 64 << 10;

absl::Status CheckReceived(const Scheme& scheme, const PreparedKey& prepared,
                           const Encapsulation& sent) {
  const ByteView ciphertexts[] = {sent.ciphertext};
  SecretBytes received(sent.secret.size());
  prepared.Decapsulate(ciphertexts, received);
  // Public: the ciphertext is our own, so this tells only whether the key works at all.
  if (Declassified(MaskIfBytesEqual(sent.secret, received))) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the private key fails a round trip as %s: it is damaged, or belongs to another scheme",
      scheme.name()));
}

class OneAtATime final : public PreparedPublicKey {
 public:
  OneAtATime(const Scheme& scheme, ByteView key, Isa isa) : scheme_(scheme), key_(key), isa_(isa) {}

  std::vector<Encapsulation> Encapsulate(size_t count) const override {
    const StackWiper wiper(kStackBytes);
    std::vector<Encapsulation> fresh(count);
    for (Encapsulation& one : fresh) one = scheme_.DoEncapsulate(key_, isa_);
    return fresh;
  }
  size_t memory_bytes() const override { return sizeof *this; }

 private:
  const Scheme& scheme_;
  const ByteView key_;
  const Isa isa_;
};

}  // namespace

absl::Status Scheme::CheckSize(const char* what, size_t size, size_t expected) const {
  if (size == expected) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("the %s is %d bytes, but %s takes %d; give raw bytes, not hex or base64, "
                      "made for this scheme",
                      what, size, name(), expected));
}

absl::Status Scheme::CheckPartsFit(uint64_t fit) const {
  // Public: this tells only whether the key is whole.
  if (Declassified(fit) != 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the parts of the %s private key do not fit each other: it is damaged, or belongs to another "
      "scheme; use another copy",
      name()));
}

bool Scheme::IsPrivateKeySize(size_t size) const {
  return size == info_.private_key_bytes || (size > 0 && size == info_.expanded_private_key_bytes);
}

absl::Status Scheme::CheckPrivateKeySize(size_t size) const {
  if (IsPrivateKeySize(size)) return absl::OkStatus();
  if (info_.expanded_private_key_bytes == 0) {
    return CheckSize("private key", size, info_.private_key_bytes);
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("the private key is %d bytes, but %s takes %d, or %d if expanded; give raw "
                      "bytes, not hex or base64, made for this scheme",
                      size, name(), info_.private_key_bytes, info_.expanded_private_key_bytes));
}

absl::Status Scheme::CheckCiphertext(ByteView ciphertext) const {
  if (const WrongSize& known = info_.wrong_ciphertext;
      known.bytes > 0 && ciphertext.size() == known.bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the ciphertext is %d bytes, but %s takes %d; %s", known.bytes, name(),
                        info_.ciphertext_bytes, known.cause));
  }
  RETURN_IF_ERROR(CheckSize("ciphertext", ciphertext.size(), info_.ciphertext_bytes));
  return DoCheckCiphertext(ciphertext);
}

absl::Status Scheme::CheckPublicKey(ByteView public_key) const {
  RETURN_IF_ERROR(CheckSize("public key", public_key.size(), info_.public_key_bytes));
  return DoCheckPublicKey(public_key);
}

absl::StatusOr<KeyPair> Scheme::KeyFromSeed(ByteView seed, Isa isa) const {
  RETURN_IF_ERROR(CheckSize("seed", seed.size(), info_.seed_bytes));
  const StackWiper wiper(kStackBytes);
  KeyPair key = std::move(DoGenerateKeys(seed, isa).front());
  if (!key.public_key.empty()) return key;
  return absl::InvalidArgumentError(absl::StrFormat(
      "the seed gives no %s key, as a polynomial that it draws has no inverse; use another seed",
      name()));
}

std::vector<KeyPair> Scheme::GenerateKeys(size_t count, Isa isa) const {
  if (count == 0) return {};
  const StackWiper wiper(kStackBytes);
  std::vector<KeyPair> keys = DoGenerateKeys(RandomSecret(count * info_.seed_bytes), isa);
  for (KeyPair& key : keys) {
    if (key.public_key.empty()) key = GenerateKey(isa);
  }
  return keys;
}

KeyPair Scheme::GenerateKey(Isa isa) const { return std::move(GenerateKeys(1, isa).front()); }

absl::StatusOr<Bytes> Scheme::DerivePublicKey(ByteView private_key, Isa isa) const {
  RETURN_IF_ERROR(CheckPrivateKeySize(private_key.size()));
  const StackWiper wiper(kStackBytes);
  return DoDerivePublicKey(private_key, isa);
}

absl::StatusOr<std::unique_ptr<PreparedKey>> Scheme::Prepare(
    ByteView private_key, Isa isa, const std::optional<Digest256>& public_key_sha3) const {
  RETURN_IF_ERROR(CheckPrivateKeySize(private_key.size()));
  const StackWiper wiper(kStackBytes);
  return DoPrepare({private_key, public_key_sha3}, isa);
}

absl::StatusOr<std::unique_ptr<PreparedPublicKey>> Scheme::PreparePublicKey(ByteView public_key,
                                                                            Isa isa) const {
  RETURN_IF_ERROR(CheckPublicKey(public_key));
  return DoPreparePublicKey(public_key, isa);
}

void Scheme::DecapsulateAcrossKeys(std::span<const PreparedKey* const> keys,
                                   std::span<const ByteView> ciphertexts,
                                   MutableByteView secrets) const {
  for (size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
    while (end < keys.size() && keys[end] == keys[begin]) ++end;
    keys[begin]->Decapsulate(
        ciphertexts.subspan(begin, end - begin),
        secrets.subspan(begin * info_.secret_bytes, (end - begin) * info_.secret_bytes));
  }
}

absl::StatusOr<Encapsulation> Scheme::Encapsulate(ByteView public_key, Isa isa) const {
  RETURN_IF_ERROR(CheckPublicKey(public_key));
  const StackWiper wiper(kStackBytes);
  return DoEncapsulate(public_key, isa);
}

absl::Status Scheme::CheckRoundTrip(ByteView private_key, const PreparedKey& prepared, Isa isa,
                                    const std::optional<Digest256>& public_key_sha3) const {
  RETURN_IF_ERROR(CheckPrivateKeySize(private_key.size()));
  const StackWiper wiper(kStackBytes);
  ASSIGN_OR_RETURN(const Encapsulation sent,
                   DoEncapsulateToSelf({private_key, public_key_sha3}, isa));
  return CheckReceived(*this, prepared, sent);
}

absl::Status Scheme::CheckKeyPair(const KeyPair& pair, Isa isa) const {
  ASSIGN_OR_RETURN(const Encapsulation sent, Encapsulate(pair.public_key, isa));
  ASSIGN_OR_RETURN(const auto prepared,
                   Prepare(pair.private_key, isa, Sha3_256({pair.public_key})));
  return CheckReceived(*this, *prepared, sent);
}

absl::StatusOr<Encapsulation> Scheme::DoEncapsulateToSelf(const PrivateKeyRef& key, Isa isa) const {
  ASSIGN_OR_RETURN(const Bytes public_key, DoDerivePublicKey(key.bytes, isa));
  return DoEncapsulate(public_key, isa);
}

std::unique_ptr<PreparedPublicKey> Scheme::DoPreparePublicKey(ByteView public_key, Isa isa) const {
  return std::make_unique<OneAtATime>(*this, public_key, isa);
}

absl::Status Scheme::DoCheckCiphertext(ByteView /*ciphertext*/) const { return absl::OkStatus(); }
absl::Status Scheme::DoCheckPublicKey(ByteView /*public_key*/) const { return absl::OkStatus(); }

}  // namespace pqbatch
