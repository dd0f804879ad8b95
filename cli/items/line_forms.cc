#include "cli/items/line_forms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <sodium/utils.h>

#include <algorithm>
#include <string>

#include "cli/io/text_forms.h"
#include "cli/io/text_shape.h"
#include "core/envelopes/envelope.h"

namespace pqbatch::cli {
namespace {

constexpr size_t kLongestBlank = 3;

absl::Status NotBase64(ByteView line) {
  const auto holds = [&](char marker) { return Find(line, {&marker, 1}) < line.size(); };
  const char* why = "it is not one whole value in base64; make each line with `base64 -w0`";
  if (Is(line[0], '!')) why = "it stands for an item that failed in an earlier command";
  if (holds('\r')) why = "it has a carriage return inside; end each line with LF or CRLF";
  if (holds('\0')) why = "it is raw bytes, or UTF-16 with no byte-order mark; give base64 in ASCII";
  return absl::InvalidArgumentError(why);
}

absl::Status TooLong(Secrecy secrecy) {
  return absl::InvalidArgumentError(
      secrecy == Secrecy::kSecret
          ? absl::StrCat("a plaintext has at most 1 MiB; ", kLargeFileAdvice)
          : "it is longer than any message; give one value on each line");
}

absl::StatusOr<SecretBytes> DecodePlaintext(ByteView line) {
  absl::StatusOr<SecretBytes> plaintext = DecodeBase64(line);
  if (!plaintext.ok()) return NotBase64(line);
  if (plaintext->size() > kMaxPlaintextBytes) return TooLong(Secrecy::kSecret);
  return plaintext;
}

// Debian 12's Abseil has a string_view of its own.
absl::string_view AbslText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// By tables, which a secret must not index, but which keep up with the server.
absl::StatusOr<SecretBytes> DecodePublic(ByteView line) {
  if (line.empty()) return absl::InvalidArgumentError("it is empty");
  const absl::string_view text = AbslText(line);
  if (std::ranges::all_of(text, absl::ascii_isxdigit) &&
      std::ranges::any_of(text, absl::ascii_isdigit)) {
    return absl::InvalidArgumentError("it is hex, and --lines takes base64");
  }
  const auto holds = [&](char c) { return text.find(c) != absl::string_view::npos; };
  std::string bytes;
  if (holds(' ') || holds('\t') || holds('\r') || holds('\0') ||  // Abseil would pass over them.
      !(absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes))) {
    return NotBase64(line);
  }
  return ConcatenateSecrets({AsBytes(bytes)});
}

}  // namespace

ByteView WithoutOuterBlanks(ByteView line) {
  while (!line.empty() && BlankBytes(line) > 0) line = line.subspan(BlankBytes(line));
  for (size_t size = kLongestBlank; size > 0; --size) {
    if (size > line.size() || BlankBytes(line.last(size)) != size) continue;
    line = line.first(line.size() - size);
    size = kLongestBlank + 1;
  }
  return line;
}

absl::StatusOr<SecretBytes> DecodeLine(ByteView line, Secrecy secrecy) {
  if (line.size() > kMaxLineBytes) return TooLong(secrecy);
  line = WithoutQuotes(WithoutOuterBlanks(line));
  return secrecy == Secrecy::kSecret ? DecodePlaintext(line) : DecodePublic(line);
}

void AppendLine(const absl::StatusOr<SecretBytes>& value, Secrecy secrecy, SecretBytes& text) {
  if (value.ok() && secrecy == Secrecy::kSecret && !value->empty()) {
    constexpr int kVariant = sodium_base64_VARIANT_ORIGINAL;
    const size_t room = sodium_base64_encoded_len(value->size(), kVariant);  // With a closing zero.
    text.resize(text.size() + room);
    sodium_bin2base64(reinterpret_cast<char*>(&text[text.size() - room]), room, value->data(),
                      value->size(), kVariant);
    text.back() = '\n';
    return;
  }
  const std::string line = value.ok() ? absl::Base64Escape(AbslText(*value))
                                      : "!" + absl::StatusCodeToString(value.status().code());
  text.insert(text.end(), line.begin(), line.end());
  text.push_back('\n');
}

}  // namespace pqbatch::cli
