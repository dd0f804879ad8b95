// Forms that people hold keys in, and that pqbatch does not read. Each error names the form, and a
// command whose output pqbatch does read. For files that have failed to decode.
#pragma once

#include <absl/status/status.h>

#include "core/base/bytes.h"

namespace pqbatch::cli {

// Each is OK unless it knows the form.
absl::Status RefuseUnreadText(ByteView text_without_blanks);
absl::Status RefusePkcs12(ByteView der, bool wants_private_key);

}  // namespace pqbatch::cli
