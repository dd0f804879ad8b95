#include "cli/io/size_error.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <vector>

#include "core/base/constant_time.h"
#include "core/schemes/registry.h"

namespace pqbatch::cli {
namespace {

constexpr Item kItems[] = {Item::kPrivateKey, Item::kPublicKey, Item::kCiphertext, Item::kSeed};

const char* Name(Item item) {
  if (item == Item::kPrivateKey) return "private key";
  if (item == Item::kPublicKey) return "public key";
  return item == Item::kCiphertext ? "ciphertext" : "seed";
}

size_t UsualSize(Item item, const Scheme& scheme) {
  if (item == Item::kPrivateKey) return scheme.info().private_key_bytes;
  if (item == Item::kPublicKey) return scheme.info().public_key_bytes;
  return item == Item::kCiphertext ? scheme.info().ciphertext_bytes : scheme.info().seed_bytes;
}

bool Fits(Item item, const Scheme& scheme, size_t size) {
  return item == Item::kPrivateKey ? scheme.IsPrivateKeySize(size)
                                   : size == UsualSize(item, scheme);
}

// The first few schemes whose `item` has this size.
std::string SchemesThatFit(Item item, size_t size) {
  constexpr size_t kMaxNames = 4;
  std::vector<std::string> names;
  for (const Scheme* scheme : AllSchemes()) {
    if (names.size() < kMaxNames && Fits(item, *scheme, size)) names.push_back(scheme->name());
  }
  return absl::StrJoin(names, " or ");
}

WrongSize KnownWrongSize(Item item, const Scheme& scheme) {
  if (item == Item::kPrivateKey) return scheme.info().wrong_private_key;
  return item == Item::kCiphertext ? scheme.info().wrong_ciphertext : WrongSize();
}

std::string LikelyCause(Item item, const Scheme& scheme, ByteView bytes) {
  const size_t size = bytes.size();
  if (size == 0) return "it is empty";
  for (const Item other : kItems) {
    if (Fits(other, scheme, size)) {
      return absl::StrCat("that is the size of its ", Name(other),
                          other == Item::kSeed ? ", which `keygen --seed_file` takes" : "");
    }
  }
  if (const WrongSize known = KnownWrongSize(item, scheme); size == known.bytes) return known.cause;
  if (const std::string names = SchemesThatFit(item, size); !names.empty()) {
    return absl::StrCat("that is the size for another set: ", names);
  }
  for (const Item other : {Item::kPublicKey, Item::kPrivateKey}) {
    if (const std::string names = SchemesThatFit(other, size); !names.empty()) {
      return absl::StrCat("that is the size of a ", Name(other), " of ", names);
    }
  }
  // Public: the last byte lies past the end of the value.
  if ((Fits(item, scheme, size - 1) || Fits(item, scheme, size - 2)) &&
      Declassified(bytes.back()) == '\n') {
    return "a line end was added to the raw bytes; remove it";
  }
  return size < UsualSize(item, scheme)
             ? "it may be cut short, or from another scheme or an earlier round"
             : "it may have been copied as text, or be from another scheme or an earlier round";
}

}  // namespace

absl::Status SizeError(Item item, const Scheme& scheme, ByteView bytes, const std::string& form) {
  const size_t expanded = item == Item::kPrivateKey ? scheme.info().expanded_private_key_bytes : 0;
  return absl::InvalidArgumentError(absl::StrFormat(
      "it holds %d bytes%s, but %s takes a %s of %d%s; %s", bytes.size(),
      form.empty() ? "" : " as " + form, scheme.name(), Name(item), UsualSize(item, scheme),
      expanded == 0 ? "" : absl::StrCat(" or ", expanded), LikelyCause(item, scheme, bytes)));
}

}  // namespace pqbatch::cli
