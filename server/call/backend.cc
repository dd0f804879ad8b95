#include "server/call/backend.h"

#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "server/call/methods.h"

namespace pqbatch {

std::unique_ptr<Metrics> NewMetrics(std::span<const Scheme* const> schemes) {
  std::vector<std::string> methods;
  for (const Method& method : AllMethods()) methods.emplace_back(method.name);
  std::vector<std::string> operations;
  for (const Operation* operation : AllOperations()) {
    if (operation->counted) operations.emplace_back(operation->name);
  }
  auto metrics = std::make_unique<Metrics>(methods, std::move(operations), schemes);
  for (const Scheme* scheme : schemes) {
    if (!HasEphemeralKeys(*scheme)) continue;
    metrics->CountOperations(kKeygen, *scheme, 0);
    metrics->CountOperations(kDecapsulate.name, *scheme, 0);
  }
  return metrics;
}

std::unique_ptr<KeyUsage> NewKeyUsage(size_t max_keys) {
  std::vector<std::string> operations = {kRewrapTo};
  for (const auto& [name, uses_stored_key] : PolicyOperations()) {
    if (uses_stored_key) operations.emplace_back(name);
  }
  return std::make_unique<KeyUsage>(max_keys, std::move(operations));
}

void ServeKeys(Backend& backend, std::shared_ptr<const KeySet> keys) {
  std::unordered_set<StoredKeyPtr> enabled;
  std::vector<std::string_view> ids;
  for (const KeyEntry& entry : keys->entries()) {
    if (entry.state != KeyState::kEnabled) continue;
    enabled.insert(entry.key);
    ids.push_back(entry.key->id);
    backend.metrics->ExpectOperations(*entry.key->scheme);
  }
  if (backend.key_usage != nullptr) backend.key_usage->SetKeys(ids);
  backend.key_cache->SetKeys(std::move(enabled));
  backend.keys.Set(std::move(keys));
}

}  // namespace pqbatch
