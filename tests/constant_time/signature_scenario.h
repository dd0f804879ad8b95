// Making a key and signing, in one of the schemes under study/.
#pragma once

#include "study/signature_scheme.h"
#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

Scenario SignatureScenario(const study::SignatureScheme& scheme);

}  // namespace pqbatch::checks
