// The file that holds a name's state (docs/formats.md). No function here touches the disk.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "keystore/name_state.h"

namespace pqbatch {

inline constexpr size_t kMaxStateFileBytes = 16 << 20;
// More than the destroyed versions that fit in those bytes, at 100 bytes for each.
inline constexpr size_t kMaxStateFileLines = 200'000;

// In format 1 if the state's generation is below kFirstGeneration, and otherwise in format 2.
std::string EncodeStateFile(const NameState& state);

// DATA_LOSS if the text is damaged, past a limit or no state file; UNIMPLEMENTED if a later release
// wrote it.
absl::StatusOr<NameState> ParseStateFile(std::string_view text);

}  // namespace pqbatch
