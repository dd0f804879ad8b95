#include "cli/io/text_shape.h"

#include "core/base/constant_time.h"

namespace pqbatch::cli {
namespace {

constexpr std::string_view kByteOrderMarks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};

uint64_t MaskIfSpace(uint64_t c) { return MaskIfIn(c, '\t', '\r') | MaskIfEqual(c, ' '); }

uint64_t MaskIfPrintable(uint64_t c) { return MaskIfIn(c, '!', '~') | MaskIfSpace(c); }

}  // namespace

uint64_t MaskIfIn(uint64_t c, uint64_t first, uint64_t last) {
  return ~MaskIfLess(c, first) & ~MaskIfLess(last, c);
}

bool DeclassifyShape(uint64_t mask) { return Declassified(mask) != 0; }

bool Is(uint8_t c, char marker) { return DeclassifyShape(MaskIfEqual(c, marker)); }

bool StartsWith(ByteView text, std::string_view marker) {
  return text.size() >= marker.size() &&
         DeclassifyShape(MaskIfBytesEqual(text.first(marker.size()), AsBytes(marker)));
}

bool IsText(ByteView file) {
  uint64_t strays = 0;
  for (size_t i = 0; i < file.size(); ++i) {
    const uint8_t partner = (i ^ 1) < file.size() ? file[i ^ 1] : 0;  // In a UTF-16 unit.
    strays += ~(MaskIfPrintable(file[i]) | (MaskIfZero(file[i]) & MaskIfPrintable(partner))) & 1;
  }
  for (const std::string_view mark : kByteOrderMarks) {
    if (file.size() < mark.size()) continue;
    strays -= mark.size() & MaskIfBytesEqual(file.first(mark.size()), AsBytes(mark));
  }
  return DeclassifyShape(~MaskIfLess(file.size(), 16 * strays));
}

SecretBytes AsAscii(ByteView file) {
  for (const std::string_view mark : kByteOrderMarks) {
    if (StartsWith(file, mark)) file = file.subspan(mark.size());
  }
  SecretBytes text(file.begin(), file.end());
  std::erase_if(text, [](uint8_t c) { return Is(c, '\0'); });
  return text;
}

size_t Find(ByteView text, std::string_view marker) {
  size_t at = 0;
  while (at < text.size() && !(Is(text[at], marker[0]) && StartsWith(text.subspan(at), marker))) {
    ++at;
  }
  return at;
}

size_t BlankBytes(ByteView text) {
  if (DeclassifyShape(MaskIfSpace(text[0]))) return 1;
  if (DeclassifyShape(MaskIfIn(text[0], '!', '~'))) return 0;
  // Copying from a web page leaves no-break and zero-width spaces; DOS ended files with Ctrl-Z.
  for (const std::string_view blank :
       {"\xc2\xa0", "\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf", "\x1a"}) {
    if (StartsWith(text, blank)) return blank.size();
  }
  return 0;
}

SecretBytes WithoutBlanks(ByteView text) {
  SecretBytes kept;
  kept.reserve(text.size());
  while (!text.empty()) {
    const size_t blank = BlankBytes(text);
    if (blank == 0) kept.push_back(text[0]);
    text = text.subspan(blank == 0 ? 1 : blank);
  }
  return kept;
}

ByteView WithoutQuotes(ByteView text) {
  for (const char quote : {'"', '\''}) {
    if (text.size() >= 2 && Is(text.front(), quote) && Is(text.back(), quote)) {
      return text.subspan(1, text.size() - 2);
    }
  }
  return text;
}

}  // namespace pqbatch::cli
