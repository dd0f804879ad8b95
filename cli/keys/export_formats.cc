#include "cli/keys/export_formats.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "cli/command.h"
#include "cli/io/age_keys.h"
#include "cli/io/der_keys.h"
#include "cli/io/text_forms.h"
#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kStackBytes = 8 << 10;  // More than encoding uses.

// HKDF-SHA256 and AES-128-GCM, which every sender has.
constexpr HpkeOptions kDefaultSuite = {.kdf_id = 1, .aead_id = 1};

SecretBytes Secret(const std::string& text) { return {text.begin(), text.end()}; }

bool Always(const ExportedKey& /*key*/) { return true; }

absl::StatusOr<SecretBytes> Raw(const ExportedKey& key) { return ConcatenateSecrets({key.bytes}); }

bool HasDer(const ExportedKey& key) {
  return key.is_private ? HasPkcs8(key.scheme) : HasSpki(key.scheme);
}

absl::StatusOr<SecretBytes> Der(const ExportedKey& key) {
  return key.is_private ? EncodePkcs8(key.scheme, key.bytes) : EncodeSpki(key.scheme, key.bytes);
}

absl::StatusOr<SecretBytes> Pem(const ExportedKey& key) {
  const PemNotes notes{key.scheme.name(), key.id.ToString()};
  const std::string_view label = key.is_private ? kPrivateKeyLabel : kPublicKeyLabel;
  if (!HasDer(key)) return EncodePem(notes, OwnPemLabel(label), key.bytes);
  ASSIGN_OR_RETURN(const SecretBytes der, Der(key));
  return EncodePem(notes, label, der);
}

bool HasAge(const ExportedKey& key) { return &key.scheme == &AgeScheme(); }

absl::StatusOr<SecretBytes> Age(const ExportedKey& key) {
  return EncodeAgeKey(key.is_private ? AgeKey::kIdentity : AgeKey::kRecipient, key.bytes);
}

// Tink and Oblivious HTTP both have HPKE's first three KDFs and AEADs, and no others.
absl::StatusOr<std::vector<HpkeOptions>> Suites(const ExportedKey& key) {
  for (const HpkeOptions& suite : key.suites) {
    if (suite.kdf_id > 3 || suite.aead_id > 3) {
      return UsageError("this format has no SHAKE or export-only suites; give --hpke another");
    }
  }
  return key.suites.empty() ? std::vector{kDefaultSuite} : key.suites;
}

// Tink's own number for the KEM, or 0.
int TinkKem(const Scheme& scheme) {
  constexpr std::pair<uint16_t, int> kByHpkeId[] = {{0x20, 1}, {0x647a, 5}, {0x41, 6}, {0x42, 7}};
  for (const auto& [hpke_id, number] : kByHpkeId) {
    if (hpke_id == scheme.info().hpke_kem_id) return number;
  }
  return 0;
}

bool HasTink(const ExportedKey& key) { return !key.is_private && TinkKem(key.scheme) != 0; }

// A protobuf field of a number, or of bytes.
std::string Varint(size_t value) {
  const std::string low(1, static_cast<char>(value < 0x80 ? value : value | 0x80));
  return value < 0x80 ? low : low + Varint(value >> 7);
}
std::string Field(int number, size_t value) { return Varint(number << 3) + Varint(value); }
std::string Field(int number, std::string_view bytes) {
  return Varint(number << 3 | 2) + Varint(bytes.size()) + std::string(bytes);
}

// A keyset of one HpkePublicKey. Its messages start with 0x01 and the key's version.
absl::StatusOr<SecretBytes> Tink(const ExportedKey& key) {
  ASSIGN_OR_RETURN(const std::vector<HpkeOptions> suites, Suites(key));
  if (suites.size() > 1) return UsageError("a Tink key has one suite; give --hpke once");
  const std::string parameters =
      Field(1, TinkKem(key.scheme)) + Field(2, suites[0].kdf_id) + Field(3, suites[0].aead_id);
  const std::string value = Field(2, parameters) + Field(3, AsText(key.bytes));
  return Secret(absl::StrFormat(R"({
  "primaryKeyId": %1$d,
  "key": [{
    "keyId": %1$d,
    "status": "ENABLED",
    "outputPrefixType": "TINK",
    "keyData": {
      "typeUrl": "type.googleapis.com/google.crypto.tink.HpkePublicKey",
      "keyMaterialType": "ASYMMETRIC_PUBLIC",
      "value": "%2$s"
    }
  }]
}
)",
                                key.id.version, absl::Base64Escape(value)));
}

bool HasOhttp(const ExportedKey& key) {
  return !key.is_private && key.scheme.info().hpke_kem_id != 0;
}

std::string BigEndian16(size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}
std::string WithLength(const std::string& bytes) { return BigEndian16(bytes.size()) + bytes; }

// RFC 9458's application/ohttp-keys, of one key. Its id is the version's lowest byte.
absl::StatusOr<SecretBytes> Ohttp(const ExportedKey& key) {
  ASSIGN_OR_RETURN(const std::vector<HpkeOptions> suites, Suites(key));
  std::vector<std::string> offers;
  for (const HpkeOptions& suite : suites) {
    const std::string offer = BigEndian16(suite.kdf_id) + BigEndian16(suite.aead_id);
    if (std::ranges::count(offers, offer) == 0) offers.push_back(offer);
  }
  return Secret(WithLength(static_cast<char>(key.id.version) +
                           BigEndian16(key.scheme.info().hpke_kem_id) +
                           std::string(AsText(key.bytes)) + WithLength(absl::StrJoin(offers, ""))));
}

struct Format {
  const char* name;
  bool (*fits)(const ExportedKey&);
  absl::StatusOr<SecretBytes> (*encode)(const ExportedKey&);
  bool names_suites = false;
};

constexpr Format kFormats[] = {
    {"raw", Always, Raw}, {"pem", Always, Pem},          {"der", HasDer, Der},
    {"age", HasAge, Age}, {"tink", HasTink, Tink, true}, {"ohttp", HasOhttp, Ohttp, true},
};

}  // namespace

absl::StatusOr<SecretBytes> EncodeExport(const std::string& format, const ExportedKey& key) {
  const StackWiper wiper(kStackBytes);
  std::vector<std::string> others;
  for (const Format& row : kFormats) {
    if (!row.fits(key)) continue;
    if (row.name == format) {
      if (key.suites.empty() || row.names_suites) return row.encode(key);
      return UsageError(absl::StrCat("the format ", format, " names no suite; leave out --hpke"));
    }
    others.emplace_back(row.name);
  }
  return UsageError(absl::StrFormat("a %s key of %s has no format %s; --format takes one of: %s",
                                    key.is_private ? "private" : "public", key.scheme.name(),
                                    Quoted(format), absl::StrJoin(others, ", ")));
}

}  // namespace pqbatch::cli
