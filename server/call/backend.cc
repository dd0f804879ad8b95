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
  return std::make_unique<Metrics>(methods, std::move(operations), schemes);
}

void ServeKeys(Backend& backend, std::shared_ptr<const KeySet> keys) {
  std::unordered_set<StoredKeyPtr> enabled;
  for (const KeyEntry& entry : keys->entries()) {
    if (entry.state != KeyState::kEnabled) continue;
    enabled.insert(entry.key);
    backend.metrics->ExpectOperations(*entry.key->scheme);
  }
  backend.key_cache->SetKeys(std::move(enabled));
  backend.keys.Set(std::move(keys));
}

}  // namespace pqbatch
