#include "core/envelopes/kinds.h"

#include <absl/strings/str_cat.h>

#include "core/base/status.h"
#include "core/envelopes/hpke_suite.h"

namespace pqbatch {

absl::StatusOr<const Envelope*> ChooseEnvelope(const Addressee& to) {
  if (to.hpke) {
    if (to.scheme.info().hpke_kem_id == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("HPKE has no KEM id for ", to.scheme.name(),
                       "; leave out hpke, or use a key of a scheme that has one, such as xwing"));
    }
    RETURN_IF_ERROR(hpke::CheckOptions(*to.hpke));
    return &HpkeEnvelope();
  }
  return to.scheme.info().envelopes.front() == EnvelopeKind::kMcBits ? &McBitsEnvelope()
                                                                     : &StandardEnvelope();
}

absl::Status Verdict(bool authentic, const char* bindings) {
  if (authentic) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the message does not authenticate: it was changed, or made with another key or other ",
      bindings));
}

}  // namespace pqbatch
