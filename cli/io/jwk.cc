#include "cli/io/jwk.h"

#include <absl/strings/str_cat.h>

#include "cli/io/text_forms.h"
#include "cli/io/text_shape.h"
#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch::cli {
namespace {

std::string MemberStart(const char* name) { return absl::StrCat("\"", name, "\":"); }

// The string that the member holds, in JSON without blanks; or nothing if there is no such member.
absl::StatusOr<ByteView> Member(ByteView json, const char* name) {
  const std::string start = MemberStart(name);
  const size_t at = Find(json, start);
  if (at == json.size()) return ByteView();
  const ByteView rest = json.subspan(at + start.size());
  if (Find(rest, start) != rest.size()) {
    return absl::InvalidArgumentError("it holds more than one key; put each in a file of its own");
  }
  if (StartsWith(rest, "\"")) {
    const size_t size = Find(rest.subspan(1), "\"");
    if (size > 0 && size + 1 < rest.size()) return rest.subspan(1, size);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it is a JWK whose \"", name, "\" is empty or no string; export it again"));
}

absl::StatusOr<SecretBytes> Base64Member(ByteView json, const char* name) {
  ASSIGN_OR_RETURN(const ByteView digits, Member(json, name));
  absl::StatusOr<SecretBytes> bytes = DecodeBase64(digits);
  if (bytes.ok()) return bytes;
  return absl::InvalidArgumentError(
      absl::StrCat("it is a JWK whose \"", name, "\" is not whole base64url; export it again"));
}

}  // namespace

absl::StatusOr<std::optional<Jwk>> DecodeJwk(ByteView file) {
  if (!IsText(file)) return std::nullopt;
  const SecretBytes compact = WithoutBlanks(AsAscii(file));
  const ByteView json = WithoutQuotes(compact);
  if (!StartsWith(json, "{") || Find(json, MemberStart("kty")) == json.size()) return std::nullopt;
  if (!Is(json.back(), '}')) {
    return absl::InvalidArgumentError(
        "it is a JWK that is cut short or has something added; give all of it and nothing else");
  }
  ASSIGN_OR_RETURN(const ByteView type, Member(json, "kty"));
  if (AsText(type) != "AKP") {
    return absl::InvalidArgumentError(
        absl::StrCat("it is a JWK of the type ", Quoted(AsText(type), 8),
                     ", and only AKP is read; export the key as PEM"));
  }
  Jwk key;
  ASSIGN_OR_RETURN(const ByteView algorithm, Member(json, "alg"));
  key.algorithm = AsText(algorithm);
  ASSIGN_OR_RETURN(key.public_key, Base64Member(json, "pub"));
  ASSIGN_OR_RETURN(key.private_key, Base64Member(json, "priv"));
  if (!key.algorithm.empty() && !key.public_key.empty()) return key;
  return absl::InvalidArgumentError("it is a JWK that lacks \"alg\" or \"pub\"; export it again");
}

}  // namespace pqbatch::cli
