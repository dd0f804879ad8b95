#include "tests/support/vectors.h"

#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/support/testing.h"

namespace pqbatch {
namespace {

Bytes ReadVectorFile(const std::string& name) {
  std::ifstream file("tests/vectors/" + name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open the vector file " + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::optional<Bytes> Answer(const nlohmann::json& value) {
  if (value.is_null()) return std::nullopt;
  return FromHex(value);
}

}  // namespace

bool HasVectors(const std::string& scheme) {
  return std::ifstream("tests/vectors/" + scheme + ".json").is_open();
}

std::vector<KeyVector> LoadVectors(const std::string& scheme) {
  const auto file = nlohmann::json::parse(ReadVectorFile(scheme + ".json"));
  std::vector<KeyVector> keys;
  for (const auto& entry : file.at("keys")) {
    KeyVector& key = keys.emplace_back();
    key.seed = FromHex(entry.value("seed", ""));
    key.private_key = ReadVectorFile(entry.at("private_key_file"));
    key.public_key_sha256 = entry.at("public_key_sha256");
    for (const auto& item : entry.at("cases")) {
      key.cases.push_back({item.at("kind"), FromHex(item.at("ciphertext")),
                           Answer(item.at("shared_secret")), FromHex(item.value("message", "")),
                           FromHex(item.value("decoded_message", ""))});
    }
    for (const auto& item : entry.value("messages", nlohmann::json::array())) {
      key.messages.push_back(
          {item.at("kind"), FromHex(item.at("message")), Answer(item.at("plaintext"))});
    }
  }
  return keys;
}

std::vector<WordVector> LoadWordVectors(const std::string& scheme) {
  const auto file = nlohmann::json::parse(ReadVectorFile(scheme + ".json"));
  std::vector<WordVector> words;
  for (const auto& item : file.at("reed_solomon")) {
    words.push_back({FromHex(item.at("received")), FromHex(item.at("message"))});
  }
  return words;
}

}  // namespace pqbatch
