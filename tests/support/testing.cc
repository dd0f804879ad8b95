#include "tests/support/testing.h"

#include <absl/strings/escaping.h>
#include <sodium/utils.h>

#include <stdexcept>

namespace pqbatch {

std::string Hex(ByteView bytes) { return absl::BytesToHexString(std::string(AsText(bytes))); }

Bytes FromHex(const std::string& hex) {
  Bytes bytes(hex.size() / 2);
  if (!hex.empty() && sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr,
                                     nullptr, nullptr) != 0) {
    throw std::invalid_argument("not hex: " + hex);
  }
  return bytes;
}

Bytes TestRandom::NextBytes(size_t size) {
  Bytes bytes(size);
  for (uint8_t& byte : bytes) byte = engine_();
  return bytes;
}

}  // namespace pqbatch
