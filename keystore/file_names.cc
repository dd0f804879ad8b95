#include "keystore/file_names.h"

#include <absl/strings/str_cat.h>

#include "keystore/name_state.h"

namespace pqbatch {
namespace {

// Of NAME.NUMBER followed by `suffix`. Both are empty for any other text.
struct Parts {
  std::string_view name;
  std::string_view number;
};

Parts Split(std::string_view file_name, std::string_view suffix) {
  if (!file_name.ends_with(suffix)) return {};
  file_name.remove_suffix(suffix.size());
  const size_t dot = file_name.find('.');
  if (dot == std::string_view::npos || !IsKeyName(file_name.substr(0, dot))) return {};
  return {file_name.substr(0, dot), file_name.substr(dot + 1)};
}

}  // namespace

std::string KeyFileName(const KeyId& id) {
  return absl::StrCat(id.name, ".", id.version, std::string(kKeySuffix));
}

std::string StateFileName(const std::string& name) { return name + std::string(kStateSuffix); }

std::string MarkFileName(const Mark& mark) {
  return absl::StrCat(mark.name, ".", mark.generation, std::string(kMarkSuffix));
}

std::optional<KeyId> ParseKeyFileName(std::string_view file_name) {
  const auto [name, number] = Split(file_name, kKeySuffix);
  const std::optional<uint32_t> version = ParseKeyVersion(number);
  if (!version) return std::nullopt;
  return KeyId{std::string(name), *version};
}

std::optional<std::string> ParseStateFileName(std::string_view file_name) {
  if (!file_name.ends_with(kStateSuffix)) return std::nullopt;
  file_name.remove_suffix(kStateSuffix.size());
  return IsKeyName(file_name) ? std::optional<std::string>(file_name) : std::nullopt;
}

std::optional<Mark> ParseMarkFileName(std::string_view file_name) {
  const auto [name, number] = Split(file_name, kMarkSuffix);
  const std::optional<uint64_t> generation = ParseGeneration(number);
  if (!generation) return std::nullopt;
  return Mark{std::string(name), *generation};
}

}  // namespace pqbatch
