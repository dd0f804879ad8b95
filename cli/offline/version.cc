#include "core/base/version.h"

#include <absl/strings/str_cat.h>

#include "cli/io/output.h"
#include "cli/offline/commands.h"

namespace pqbatch::cli {

Command VersionCommand() {
  return {"version", "Print the version.", {}, [] {
            return Print(absl::StrCat("pqbatch ", kVersion, "\n"));
          }};
}

}  // namespace pqbatch::cli
