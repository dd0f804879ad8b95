#include "cli/io/text_forms.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <sodium/utils.h>

#include <optional>
#include <utility>

#include "core/base/constant_time.h"
#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch::cli {
namespace {

constexpr std::string_view kByteOrderMarks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};

uint64_t MaskIfIn(uint64_t c, uint64_t first, uint64_t last) {
  return ~MaskIfLess(c, first) & ~MaskIfLess(last, c);
}

uint64_t MaskIfSpace(uint64_t c) { return MaskIfIn(c, '\t', '\r') | MaskIfEqual(c, ' '); }

uint64_t MaskIfHex(uint64_t c) { return MaskIfIn(c, '0', '9') | MaskIfIn(c | 0x20, 'a', 'f'); }

uint64_t MaskIfBase64(uint64_t c) {
  return MaskIfIn(c, '0', '9') | MaskIfIn(c | 0x20, 'a', 'z') | MaskIfEqual(c, '+') |
         MaskIfEqual(c, '/') | MaskIfEqual(c, '-') | MaskIfEqual(c, '_');
}

uint64_t MaskIfPrintable(uint64_t c) { return MaskIfIn(c, '!', '~') | MaskIfSpace(c); }

// Public: the mask tells where a file's spaces and markers are, and not which digits it holds.
bool DeclassifyShape(uint64_t mask) { return Declassified(mask) != 0; }

bool Is(uint8_t c, char marker) { return DeclassifyShape(MaskIfEqual(c, marker)); }

bool StartsWith(ByteView text, std::string_view marker) {
  return text.size() >= marker.size() &&
         DeclassifyShape(MaskIfBytesEqual(text.first(marker.size()), AsBytes(marker)));
}

// Tells text from raw bytes. A few strays are let through, so that an error can point to them, and
// a PEM file's comments may hold them.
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

// All that counts in the text is ASCII, which UTF-8 and UTF-16 write alike but for zero bytes. So
// the encoding need not be known.
SecretBytes AsAscii(ByteView file) {
  for (const std::string_view mark : kByteOrderMarks) {
    if (StartsWith(file, mark)) file = file.subspan(mark.size());
  }
  SecretBytes text(file.begin(), file.end());
  std::erase_if(text, [](uint8_t c) { return Is(c, '\0'); });
  return text;
}

// The offset of the marker, or the text's size.
size_t Find(ByteView text, std::string_view marker) {
  size_t at = 0;
  while (at < text.size() && !(Is(text[at], marker[0]) && StartsWith(text.subspan(at), marker))) {
    ++at;
  }
  return at;
}

// The length of the blank at the start of the text, or 0.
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

// The digits, if the text is hex.
std::optional<ByteView> HexDigits(ByteView text) {
  if (text.size() > 2 &&
      DeclassifyShape(MaskIfEqual(text[0], '0') & MaskIfEqual(text[1] | 0x20, 'x'))) {
    text = text.subspan(2);
  }
  uint64_t all_hex = ~uint64_t{0};
  for (const uint8_t c : text) all_hex &= MaskIfHex(c) | MaskIfEqual(c, ':');
  return DeclassifyShape(all_hex) ? std::optional(text) : std::nullopt;
}

absl::StatusOr<SecretBytes> DecodeHex(ByteView digits) {
  SecretBytes bytes(digits.size());
  size_t size = 0;
  if (sodium_hex2bin(bytes.data(), bytes.size(), reinterpret_cast<const char*>(digits.data()),
                     digits.size(), ":", &size, nullptr) != 0) {
    return absl::InvalidArgumentError("it is hex with an odd number of digits; give all of it");
  }
  bytes.resize(size);
  return bytes;
}

absl::StatusOr<SecretBytes> DecodeBase64(ByteView text) {
  for (int i = 0; i < 2 && !text.empty() && Is(text.back(), '='); ++i) {
    text = text.first(text.size() - 1);
  }
  if (text.empty()) return SecretBytes();  // libsodium takes no null pointer.
  // To try each alphabet in turn would show where the first digit is that only one of them has.
  SecretBytes digits(text.begin(), text.end());
  for (uint8_t& c : digits) {
    c = Select<uint8_t>(MaskIfEqual(c, '-'), '+', Select<uint8_t>(MaskIfEqual(c, '_'), '/', c));
  }
  SecretBytes bytes(digits.size());
  size_t size = 0;
  if (sodium_base642bin(bytes.data(), bytes.size(), reinterpret_cast<const char*>(digits.data()),
                        digits.size(), nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
    return absl::InvalidArgumentError(
        "it looks like base64, but is cut short or has something added; give one whole value and "
        "nothing else");
  }
  bytes.resize(size);
  return bytes;
}

// Names the place of a character that neither hex nor base64 has, and never a digit.
absl::Status CheckAlphabet(ByteView text, size_t from, size_t to) {
  size_t line = 1;
  size_t line_start = 0;
  for (size_t at = 0; at < to;) {
    const uint8_t c = text[at];
    const size_t blank = BlankBytes(text.subspan(at));
    if (at >= from && blank == 0 &&
        !DeclassifyShape(MaskIfBase64(c) | MaskIfEqual(c, '=') | MaskIfEqual(c, '"') |
                         MaskIfEqual(c, '\''))) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "it is text, but neither hex nor base64: see line %d, column %d; give one value and "
          "nothing else",
          line, at - line_start + 1));
    }
    at += blank == 0 ? 1 : blank;
    if (Is(c, '\n')) {
      ++line;
      line_start = at;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Decoded> DecodeDigits(ByteView text) {
  const SecretBytes compact = WithoutBlanks(text);
  const ByteView value = WithoutQuotes(compact);
  if (value.empty()) return Decoded();
  if (const std::optional<ByteView> digits = HexDigits(value)) {
    ASSIGN_OR_RETURN(SecretBytes bytes, DecodeHex(*digits));
    return Decoded{std::move(bytes), "hex"};
  }
  RETURN_IF_ERROR(CheckAlphabet(text, 0, text.size()));
  ASSIGN_OR_RETURN(SecretBytes bytes, DecodeBase64(value));
  return Decoded{std::move(bytes), "base64"};
}

constexpr std::string_view kPemBegin = "-----BEGIN ";

absl::Status WrongPemLabel(ByteView text, std::string_view wanted) {
  const ByteView rest = text.subspan(Find(text, kPemBegin) + kPemBegin.size());
  // The label ends where its capitals do, so that no digit of a broken file is quoted.
  size_t size = 0;
  while (size < rest.size() &&
         DeclassifyShape(MaskIfIn(rest[size], 'A', 'Z') | MaskIfEqual(rest[size], ' '))) {
    ++size;
  }
  const std::string_view label = AsText(rest.first(size));
  if (label == wanted) return absl::InvalidArgumentError("its BEGIN line is damaged");
  if (label == "ENCRYPTED PRIVATE KEY" && wanted == "PRIVATE KEY") return PasswordError();
  return absl::InvalidArgumentError(
      absl::StrFormat("it is a PEM file of a %s, but this needs %s", Quoted(label),
                      wanted.empty() ? "raw bytes, hex or base64" : "a " + Quoted(wanted)));
}

absl::StatusOr<Decoded> DecodePem(ByteView text, std::string_view label) {
  const std::string begin = absl::StrCat(std::string(kPemBegin), std::string(label), "-----");
  const size_t begin_at = Find(text, begin);
  if (label.empty() || begin_at == text.size()) return WrongPemLabel(text, label);
  const size_t start = begin_at + begin.size();
  const ByteView rest = text.subspan(start);
  const size_t size = Find(rest, absl::StrCat("-----END ", std::string(label), "-----"));
  if (size == rest.size()) {
    return absl::InvalidArgumentError("it is a PEM file with no END line; give all of it");
  }
  if (Find(rest, begin) != rest.size()) {
    return absl::InvalidArgumentError("it holds more than one key; put each in a file of its own");
  }
  RETURN_IF_ERROR(CheckAlphabet(text, start, start + size));
  ASSIGN_OR_RETURN(SecretBytes bytes, DecodeBase64(WithoutBlanks(rest.first(size))));
  return Decoded{std::move(bytes), "PEM"};
}

}  // namespace

absl::Status PasswordError() {
  return absl::InvalidArgumentError(
      "it is encrypted under a password; decrypt it with the library that made it, and pipe the "
      "result to `pqbatch import ... -`");
}

absl::StatusOr<Decoded> DecodeText(ByteView file, std::string_view pem_label) {
  if (!IsText(file)) return Decoded{SecretBytes(file.begin(), file.end()), ""};
  const SecretBytes text = AsAscii(file);
  return Find(text, kPemBegin) < text.size() ? DecodePem(text, pem_label) : DecodeDigits(text);
}

}  // namespace pqbatch::cli
