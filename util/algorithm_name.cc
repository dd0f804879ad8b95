#include "util/algorithm_name.h"

#include <openssl/objects.h>

#include <string_view>
#include <utility>

namespace pqbatch {
namespace {

constexpr char kKyber[] = "pre-standard Kyber, whose secrets differ from ML-KEM's";

// What OpenSSL 3.0 has no name for. An identifier that ends with a dot stands for all below it.
constexpr std::pair<std::string_view, const char*> kNames[] = {
    {"1.3.6.1.4.1.22554.5.6.", kKyber},  // Bouncy Castle's.
    {"1.3.6.1.4.1.25258.1.7.", kKyber},  // Botan's.
    {"2.16.840.1.101.3.4.3.17", "ML-DSA-44"}, {"2.16.840.1.101.3.4.3.18", "ML-DSA-65"},
    {"2.16.840.1.101.3.4.3.19", "ML-DSA-87"}, {"2.16.840.1.101.3.4.4.1", "ML-KEM-512"},
    {"2.16.840.1.101.3.4.4.2", "ML-KEM-768"}, {"2.16.840.1.101.3.4.4.3", "ML-KEM-1024"},
};

}  // namespace

std::string AlgorithmName(const std::string& oid) {
  const int known = OBJ_txt2nid(oid.c_str());
  const char* name = known == NID_undef ? nullptr : OBJ_nid2ln(known);
  for (const auto& [start, ours] : kNames) {
    if (start.ends_with('.') ? oid.starts_with(start) : oid == start) name = ours;
  }
  return name == nullptr ? oid : name + (" (" + oid + ")");
}

}  // namespace pqbatch
