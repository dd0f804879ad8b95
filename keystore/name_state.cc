#include "keystore/name_state.h"

#include <charconv>

namespace pqbatch {

std::optional<uint64_t> ParseGeneration(std::string_view text) {
  if (text.empty() || (text.front() == '0' && text.size() > 1)) return std::nullopt;
  uint64_t generation = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), generation);
  if (error != std::errc() || end != text.end() || generation > kMaxGeneration) return std::nullopt;
  return generation;
}

bool NameState::IsDisabled(uint32_t version) const {
  const auto found = disabled.find(version);
  return found != disabled.end() && found->second.value;
}

}  // namespace pqbatch
