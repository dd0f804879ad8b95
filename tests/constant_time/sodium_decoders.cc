// The one place where the checkers take a library's word. libsodium's hex and base64 decoders
// branch on whether each character is a digit. That is the same for every well-formed key, but a
// checker cannot tell it from a leak. So the linker's --wrap gives them a public copy of the
// digits, and each byte that they write is made to depend on its digits again. All the code around
// is checked.
#include <sodium/utils.h>

#include "core/base/constant_time.h"
#include "core/base/secret.h"

namespace pqbatch::checks {
namespace {

// Requires secret text to hold only digits. Test vectors are read with no `size`, and stay watched.
template <typename Decode>
int DecodeUnwatched(ByteView text, size_t digit_bits, uint8_t* out, const size_t* size,
                    Decode decode) {
  if (size == nullptr) return decode(reinterpret_cast<const char*>(text.data()));
  const SecretBytes copy(text.begin(), text.end());
  Declassify(copy.data(), copy.size());  // It is not public: see above.
  const int result = decode(reinterpret_cast<const char*>(copy.data()));
  for (size_t i = 0; result == 0 && i < *size; ++i) {
    const size_t first = 8 * i / digit_bits;
    // Zero, unless a replay has changed the digits.
    out[i] ^= (text[first] ^ copy[first]) | (text[first + 1] ^ copy[first + 1]);
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

decltype(sodium_hex2bin) __real_sodium_hex2bin;
decltype(sodium_base642bin) __real_sodium_base642bin;

int __wrap_sodium_hex2bin(uint8_t* out, size_t room, const char* text, size_t length,
                          const char* ignore, size_t* size, const char** end) {
  return DecodeUnwatched(AsBytes({text, length}), 4, out, size, [&](const char* copy) {
    return __real_sodium_hex2bin(out, room, copy, length, ignore, size, end);
  });
}

int __wrap_sodium_base642bin(uint8_t* out, size_t room, const char* text, size_t length,
                             const char* ignore, size_t* size, const char** end, int variant) {
  return DecodeUnwatched(AsBytes({text, length}), 6, out, size, [&](const char* copy) {
    return __real_sodium_base642bin(out, room, copy, length, ignore, size, end, variant);
  });
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace pqbatch::checks
