// HPKE from the KEM's secret on. The schemes' scenarios watch what comes before.
#pragma once

#include "tests/constant_time/checker.h"

namespace pqbatch::checks {

Scenario HpkeScenario();

}  // namespace pqbatch::checks
