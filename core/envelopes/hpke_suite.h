// The KDFs and AEADs of HPKE, and the rules for its options.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

#include "core/base/bytes.h"
#include "core/envelopes/hpke_options.h"
#include "core/simd/keccak.h"
#include "core/simd/sha2.h"

namespace pqbatch::hpke {

struct Kdf {
  uint16_t id;
  const char* name;
  std::variant<simd::Sha2, simd::Sponge> hash;
  size_t secret_bytes;  // Spec: Nh.
};

inline constexpr Kdf kKdfs[] = {
    {0x01, "hkdf-sha256", simd::Sha2::kSha256, 32}, {0x02, "hkdf-sha384", simd::Sha2::kSha384, 48},
    {0x03, "hkdf-sha512", simd::Sha2::kSha512, 64}, {0x10, "shake128", simd::kShake128, 32},
    {0x11, "shake256", simd::kShake256, 64},
};

enum class Cipher { kAesGcm, kChaCha, kNone };

struct Aead {
  uint16_t id;
  const char* name;
  Cipher cipher;
  size_t key_bytes;    // Spec: Nk.
  size_t nonce_bytes;  // Spec: Nn.
  size_t tag_bytes;    // Spec: Nt.
};

inline constexpr Aead kAeads[] = {
    {0x01, "aes-128-gcm", Cipher::kAesGcm, 16, 12, 16},
    {0x02, "aes-256-gcm", Cipher::kAesGcm, 32, 12, 16},
    {0x03, "chacha20-poly1305", Cipher::kChaCha, 32, 12, 16},
    {0xffff, "export-only", Cipher::kNone, 0, 0, 0},
};

absl::Status CheckOptions(const HpkeOptions& options);

// Refuses more than kMaxHpkeInputBytes.
absl::Status CheckInputSize(const char* field, ByteView input);

// These require options that have passed CheckOptions.
const Kdf& KdfOf(const HpkeOptions& options);
const Aead& AeadOf(const HpkeOptions& options);

}  // namespace pqbatch::hpke
