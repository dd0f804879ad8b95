#include "cli/io/json.h"

#include <nlohmann/json.hpp>

namespace pqbatch::cli {

absl::StatusOr<bool> ListFormat::IsJson() const {
  if (name_ != "table" && name_ != "json") return UsageError("--format takes table or json");
  return name_ == "json";
}

std::string FormatJson(const std::vector<JsonObject>& objects) {
  using Json = nlohmann::ordered_json;
  Json array = Json::array();
  for (const JsonObject& object : objects) {
    Json& members = array.emplace_back();
    for (const auto& [name, value] : object) {
      members[name] = std::visit([](const auto& plain) { return Json(plain); }, value);
    }
  }
  return array.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace pqbatch::cli
