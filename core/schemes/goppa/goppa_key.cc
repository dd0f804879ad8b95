#include "core/schemes/goppa/goppa_key.h"

#include <algorithm>

#include "core/base/stage_timer.h"

namespace pqbatch {

void GoppaKey::Decapsulate(std::span<const ByteView> ciphertexts, MutableByteView secrets) const {
  const StackWiper wiper(4 << 10);
  const size_t row_bytes = layout_.before + layout_.error + layout_.after;
  const size_t width = std::min(ciphertexts.size(), kBatchWidth);
  const Scratch<uint8_t> rows(width * row_bytes);
  const Scratch<uint64_t> decoded(width);
  for (size_t first = 0; first < ciphertexts.size(); first += width) {
    const auto group = ciphertexts.subspan(first, std::min(width, ciphertexts.size() - first));
    decoder_.Decode(group, {rows.data() + layout_.before, row_bytes, layout_.error},
                    decoded.data());
    DeriveSecrets({.ciphertexts = group,
                   .rows = {rows.data(), row_bytes, row_bytes},
                   .decoded = decoded.data(),
                   .secrets = {&secrets[first * secret_bytes_], secret_bytes_, secret_bytes_}});
    EndStage("hash");
  }
}

}  // namespace pqbatch
