#include "cli/io/text_forms.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <optional>
#include <utility>

#include "core/base/constant_time.h"
#include "core/base/status.h"
#include "util/log.h"

namespace pqbatch::cli {
namespace {

struct Encoding {
  std::string_view mark;
  size_t unit_bytes;
  size_t low_byte;  // Its place in a unit.
};
constexpr Encoding kEncodings[] = {
    {"\xef\xbb\xbf", 1, 0},
    {"\xff\xfe", 2, 0},
    {"\xfe\xff", 2, 1},
    {"", 1, 0},
    {"", 2, 0},
    {"", 2, 1},
};

uint64_t MaskIfIn(uint64_t c, uint64_t first, uint64_t last) {
  return ~MaskIfLess(c, first) & ~MaskIfLess(last, c);
}

uint64_t MaskIfSpace(uint64_t c) { return MaskIfIn(c, '\t', '\r') | MaskIfEqual(c, ' '); }

uint64_t MaskIfHex(uint64_t c) { return MaskIfIn(c, '0', '9') | MaskIfIn(c | 0x20, 'a', 'f'); }

uint64_t MaskIfBase64(uint64_t c) {
  return MaskIfIn(c, '0', '9') | MaskIfIn(c | 0x20, 'a', 'z') | MaskIfEqual(c, '+') |
         MaskIfEqual(c, '/') | MaskIfEqual(c, '-') | MaskIfEqual(c, '_');
}

// Public: the mask describes the file's layout, and not which digits it holds.
bool Layout(uint64_t mask) { return Declassified(mask) != 0; }

// One byte per character, if the file is text in this encoding. A few stray characters are let
// through, so that an error can point to them, and a PEM file's comments may hold them.
std::optional<SecretBytes> AsCharacters(ByteView file, const Encoding& encoding) {
  const size_t start = encoding.mark.size();
  if (file.size() < start || (file.size() - start) % encoding.unit_bytes != 0) return std::nullopt;
  SecretBytes text((file.size() - start) / encoding.unit_bytes);
  uint64_t strays = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const uint8_t* const unit = &file[start + i * encoding.unit_bytes];
    const uint8_t high = encoding.unit_bytes == 2 ? unit[1 - encoding.low_byte] : 0;
    text[i] = Select<uint8_t>(MaskIfZero(high), unit[encoding.low_byte], 0xff);
    strays += ~(MaskIfIn(text[i], '!', '~') | MaskIfSpace(text[i])) & 1;
  }
  const uint64_t marked = MaskIfBytesEqual(file.first(start), AsBytes(encoding.mark));
  if (!Layout(marked & ~MaskIfLess(text.size(), 16 * strays))) return std::nullopt;
  return text;
}

bool Is(uint8_t c, char marker) { return Layout(MaskIfEqual(c, marker)); }

bool StartsWith(ByteView text, std::string_view marker) {
  return text.size() >= marker.size() &&
         Layout(MaskIfBytesEqual(text.first(marker.size()), AsBytes(marker)));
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
  if (Layout(MaskIfSpace(text[0]))) return 1;
  if (Layout(MaskIfIn(text[0], '!', '~'))) return 0;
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
  if (text.size() > 2 && Layout(MaskIfEqual(text[0], '0') & MaskIfEqual(text[1] | 0x20, 'x'))) {
    text = text.subspan(2);
  }
  uint64_t all_hex = ~uint64_t{0};
  for (const uint8_t c : text) all_hex &= MaskIfHex(c) | MaskIfEqual(c, ':');
  return Layout(all_hex) ? std::optional(text) : std::nullopt;
}

// libsodium's decoders branch on each digit's validity, which secret tracking cannot tell from a
// leak. These two decide once per file.

absl::StatusOr<SecretBytes> DecodeHex(ByteView digits) {
  const auto value = [](uint8_t c) { return (c & 15) + 9 * (c >> 6); };
  SecretBytes bytes;
  bytes.reserve(digits.size() / 2);
  while (!digits.empty()) {
    if (Is(digits[0], ':')) {
      digits = digits.subspan(1);
      continue;
    }
    if (digits.size() < 2 || Is(digits[1], ':')) {
      return absl::InvalidArgumentError("it is hex with an odd number of digits; give all of it");
    }
    bytes.push_back(value(digits[0]) << 4 | value(digits[1]));
    digits = digits.subspan(2);
  }
  return bytes;
}

uint64_t Base64Value(uint64_t c) {
  return ((MaskIfIn(c, 'A', 'Z') & (c - 'A')) | (MaskIfIn(c, 'a', 'z') & (c - 'a' + 26)) |
          (MaskIfIn(c, '0', '9') & (c - '0' + 52)) |
          ((MaskIfEqual(c, '+') | MaskIfEqual(c, '-')) & 62) |
          ((MaskIfEqual(c, '/') | MaskIfEqual(c, '_')) & 63)) &
         63;
}

absl::StatusOr<SecretBytes> DecodeBase64(ByteView text) {
  for (int i = 0; i < 2 && !text.empty() && Is(text.back(), '='); ++i) {
    text = text.first(text.size() - 1);
  }
  SecretBytes bytes;
  bytes.reserve(text.size());
  uint64_t valid = ~uint64_t{0};
  uint64_t bits = 0;
  int bit_count = 0;
  for (const uint8_t c : text) {
    valid &= MaskIfBase64(c);
    bits = bits << 6 | Base64Value(c);
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    bytes.push_back(bits >> bit_count);
  }
  if (bit_count < 6 && Layout(valid & MaskIfZero(bits & ((1 << bit_count) - 1)))) return bytes;
  return absl::InvalidArgumentError(
      "it looks like base64, but is cut short or has something added; give one whole value and "
      "nothing else");
}

// Names the place of a character that neither hex nor base64 has, and never a digit.
absl::Status CheckAlphabet(ByteView text, size_t from, size_t to) {
  size_t line = 1;
  size_t line_start = 0;
  for (size_t at = 0; at < to;) {
    const uint8_t c = text[at];
    const size_t blank = BlankBytes(text.subspan(at));
    if (at >= from && blank == 0 &&
        !Layout(MaskIfBase64(c) | MaskIfEqual(c, '=') | MaskIfEqual(c, '"') |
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
         Layout(MaskIfIn(rest[size], 'A', 'Z') | MaskIfEqual(rest[size], ' '))) {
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
  for (const Encoding& encoding : kEncodings) {
    const std::optional<SecretBytes> text = AsCharacters(file, encoding);
    if (!text) continue;
    return Find(*text, kPemBegin) < text->size() ? DecodePem(*text, pem_label)
                                                 : DecodeDigits(*text);
  }
  return Decoded{SecretBytes(file.begin(), file.end()), ""};
}

}  // namespace pqbatch::cli
