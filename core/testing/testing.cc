#include "core/testing/testing.h"

#include <absl/strings/escaping.h>

namespace pqbatch {

std::string Hex(ByteView bytes) { return absl::BytesToHexString(std::string(AsText(bytes))); }

Bytes FromHex(const std::string& hex) {
  const std::string bytes = absl::HexStringToBytes(hex);
  return {bytes.begin(), bytes.end()};
}

Bytes TestRandom::NextBytes(size_t size) {
  Bytes bytes(size);
  for (uint8_t& byte : bytes) byte = engine_();
  return bytes;
}

}  // namespace pqbatch
