// What the two ends of an HPKE message (RFC 9180) agree on beforehand, apart from its Binding.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"

namespace pqbatch {

// The most for each of psk, psk_id, info and export_context.
inline constexpr size_t kMaxHpkeInputBytes = 65535;

// The key's scheme gives the KEM. The contents of `psk` are secret, and all else is public.
struct HpkeOptions {
  uint32_t kdf_id = 0;
  uint32_t aead_id = 0;
  ByteView psk = {};  // With psk_id, chooses PSK mode.
  ByteView psk_id = {};
  ByteView export_context = {};
  size_t export_length = 0;  // 0 for no export.
};

// Takes KDF,AEAD by name, in either case, such as "hkdf-sha256,aes-128-gcm".
absl::StatusOr<HpkeOptions> ParseHpkeSuite(std::string_view text);

}  // namespace pqbatch
