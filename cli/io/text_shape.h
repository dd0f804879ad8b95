// The shape of a text that may spell a secret: whether it is text, and where its blanks and markers
// are. The shape is public and steers the code. The digits are not, and never do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/secret.h"

namespace pqbatch::cli {

uint64_t MaskIfIn(uint64_t c, uint64_t first, uint64_t last);

// Public: the mask tells where a file's spaces and markers are, and not which digits it holds.
bool DeclassifyShape(uint64_t mask);

// `marker` must be no digit.
bool Is(uint8_t c, char marker);

bool StartsWith(ByteView text, std::string_view marker);

// The offset of the marker, or the text's size. The marker must start with no digit.
size_t Find(ByteView text, std::string_view marker);

// Tells text from raw bytes. A few strays are let through, so that an error can point to them, and
// a file's comments may hold them.
bool IsText(ByteView file);

// All that counts in the text is ASCII, which UTF-8 and UTF-16 write alike but for zero bytes. So
// the encoding need not be known.
SecretBytes AsAscii(ByteView file);

// The length of the blank at the start of a text that is not empty, or 0.
size_t BlankBytes(ByteView text);

SecretBytes WithoutBlanks(ByteView text);
ByteView WithoutQuotes(ByteView text);

}  // namespace pqbatch::cli
