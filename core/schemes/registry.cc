#include "core/schemes/registry.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string>

#include "core/schemes/goppa/schemes.h"
#include "core/schemes/hybrid/schemes.h"
#include "core/schemes/mlkem/schemes.h"
#include "core/schemes/qcmdpc/schemes.h"

namespace pqbatch {
namespace {

// Each family's file holds its rows. The schemes live as long as the process.
std::vector<const Scheme*> ListSchemes() {
  const std::vector<const Scheme*> mceliece = ClassicMcElieceSchemes();
  std::vector<const Scheme*> all;
  for (const auto& family : {mceliece, McBitsSchemes(), NtsKemSchemes(), QcMdpcSchemes(),
                             MlKemSchemes(), HybridSchemes(mceliece)}) {
    all.insert(all.end(), family.begin(), family.end());
  }
  return all;
}

std::string PlainName(std::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(std::string(name)),
                             {{"-", ""}, {"_", ""}, {" ", ""}});
}

}  // namespace

const std::vector<const Scheme*>& AllSchemes() {
  static const auto* const kSchemes = new std::vector(ListSchemes());
  return *kSchemes;
}

absl::StatusOr<const Scheme*> FindScheme(std::string_view name) {
  const std::string plain = PlainName(name);
  for (const Scheme* scheme : AllSchemes()) {
    if (scheme->name() == plain || std::ranges::count(scheme->info().aliases, plain) > 0)
      return scheme;
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("unknown scheme '%s'; `pqbatch schemes` lists them",
                      absl::CHexEscape(std::string(name.substr(0, 64)))));
}

}  // namespace pqbatch
