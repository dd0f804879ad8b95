// A value as a line of base64. Only the shape of a secret line steers the code, and never its
// digits.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>

#include "cli/io/output.h"
#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch::cli {

// Enough for a message with the largest plaintext.
inline constexpr size_t kMaxLineBytes = 3 << 19;

inline constexpr char kLargeFileAdvice[] =
    "for a file of any size, use age with age-plugin-pqbatch: see docs/large-files.md";

ByteView WithoutOuterBlanks(ByteView line);

// Takes either alphabet, with or without padding, and blanks and quotes around it. A secret is a
// plaintext, and only that may be empty. Errors quote nothing of the line.
absl::StatusOr<SecretBytes> DecodeLine(ByteView line, Secrecy secrecy);

// Appends the value, or "!" and the error's code; and a line end.
void AppendLine(const absl::StatusOr<SecretBytes>& value, Secrecy secrecy, SecretBytes& text);

}  // namespace pqbatch::cli
