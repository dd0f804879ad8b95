// Saber and NewHope hash a few items side by side, and do the arithmetic for one at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "core/schemes/batch_public_key.h"

namespace pqbatch::lattice {

inline constexpr size_t kSymmetricBytes = 32;
inline constexpr size_t kGroup = 8;
// What a sender or a receiver may use. They are never inlined, or their locals would not be wiped.
inline constexpr size_t kStackBytes = 32 << 10;

// `Sender` has Encapsulate(count, ciphertexts, secrets), for at most kGroup items.
template <typename Sender>
class GroupedPublicKey final : public BatchPublicKey {
 public:
  explicit GroupedPublicKey(const SchemeInfo& row, const auto&... arguments)
      : BatchPublicKey(row), sender_(arguments...) {}

  size_t memory_bytes() const override { return sizeof *this; }

 private:
  void Fill(MutableRows ciphertexts, MutableRows secrets, size_t count) const override {
    const StackWiper wiper(lattice::kStackBytes);
    for (size_t first = 0; first < count; first += kGroup) {
      sender_.Encapsulate(std::min(kGroup, count - first),
                          {ciphertexts[first], ciphertexts.stride, ciphertexts.size},
                          {secrets[first], secrets.stride, secrets.size});
    }
  }

  const Sender sender_;
};

// `Receiver` has Decapsulate(ciphertexts, secrets), for at most kGroup items, and holds its secrets
// in itself.
template <typename Receiver>
class GroupedPrivateKey final : public PreparedKey {
 public:
  explicit GroupedPrivateKey(const auto&... arguments) { locked_.emplace_back(arguments...); }

  void Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const override {
    const StackWiper wiper(kStackBytes);
    for (size_t first = 0; first < ciphertexts.size(); first += kGroup) {
      locked_[0].Decapsulate(
          ciphertexts.subspan(first, std::min(kGroup, ciphertexts.size() - first)),
          {&secrets[first * kSymmetricBytes], kSymmetricBytes, kSymmetricBytes});
    }
  }
  size_t memory_bytes() const override { return RoundUp(sizeof(Receiver), 4096); }

 private:
  LockedVector<Receiver> locked_;
};

}  // namespace pqbatch::lattice
