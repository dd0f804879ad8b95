#include "keystore/key_forms.h"

#include <absl/strings/str_format.h>

#include "core/base/status.h"

namespace pqbatch {
namespace {

absl::Status Damaged(const StoredKey& key, absl::string_view reason) {
  return absl::DataLossError(absl::StrFormat(
      "key '%s' cannot be used (%s); restore its file from a backup", key.id, reason));
}

}  // namespace

absl::StatusOr<std::unique_ptr<PreparedKey>> PrepareStoredKey(const StoredKey& key, Isa isa) {
  if (key.scheme->info().damage_can_hide) RETURN_IF_ERROR(RebuildPublicKey(key, isa).status());
  auto prepared = key.scheme->Prepare(key.private_key, isa, key.public_key_sha3);
  const absl::Status status =
      prepared.ok()
          ? key.scheme->CheckRoundTrip(key.private_key, **prepared, isa, key.public_key_sha3)
          : prepared.status();
  if (!status.ok()) return Damaged(key, status.message());
  return prepared;
}

absl::StatusOr<Bytes> RebuildPublicKey(const StoredKey& key, Isa isa) {
  absl::StatusOr<Bytes> public_key = key.scheme->DerivePublicKey(key.private_key, isa);
  if (!public_key.ok()) return Damaged(key, public_key.status().message());
  if (Fingerprint(Sha256({*public_key})) != key.fingerprint ||
      Sha3_256({*public_key}) != key.public_key_sha3) {
    return Damaged(key, "its public key does not have the stored hash");
  }
  return public_key;
}

}  // namespace pqbatch
