#include "core/envelopes/kinds.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdlib>

namespace pqbatch {
namespace {

struct Row {
  const char* name;
  const Envelope& envelope;
};

Row RowOf(EnvelopeKind kind) {
  switch (kind) {
    case EnvelopeKind::kStandard:
      return {"standard", StandardEnvelope()};
    case EnvelopeKind::kMcBits:
      return {"McBits", McBitsEnvelope()};
    case EnvelopeKind::kHpke:
      break;
  }
  std::abort();
}

}  // namespace

absl::StatusOr<const Envelope*> ChooseEnvelope(const Scheme& scheme,
                                               std::optional<EnvelopeKind> requested) {
  const std::vector<EnvelopeKind>& allowed = scheme.info().envelopes;
  const EnvelopeKind kind = requested.value_or(allowed.front());
  if (std::ranges::count(allowed, kind) > 0) return &RowOf(kind).envelope;
  return absl::InvalidArgumentError(
      absl::StrFormat("%s has no %s envelope; use %s, or a key of another scheme", scheme.name(),
                      RowOf(kind).name, RowOf(allowed.front()).name));
}

}  // namespace pqbatch
