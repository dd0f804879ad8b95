// The names of a key directory's files (docs/formats.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "keystore/key_id.h"

namespace pqbatch {

inline constexpr std::string_view kKeySuffix = ".key";
inline constexpr std::string_view kStateSuffix = ".state";
inline constexpr std::string_view kMarkSuffix = ".mark";

// An empty file that says that a name's state has reached a generation. It says so by its own
// name, so copying older files over the directory does not replace it.
struct Mark {
  std::string name;
  uint64_t generation = 0;
};

std::string KeyFileName(const KeyId& id);
std::string StateFileName(const std::string& name);
std::string MarkFileName(const Mark& mark);

std::optional<KeyId> ParseKeyFileName(std::string_view file_name);
std::optional<std::string> ParseStateFileName(std::string_view file_name);
std::optional<Mark> ParseMarkFileName(std::string_view file_name);

}  // namespace pqbatch
