#!/usr/bin/env bash
# Measures the memory of `decrypt --lines`, and its cost to the server beside batch calls.
set -euo pipefail
source tools/dev/packages.sh

need_packages python3-grpcio python3-protobuf time
[[ -n ${PQBATCH:-} ]] || build_pqbatch
PYTHONPATH=tests exec /usr/bin/python3 -m loadtest.lines_cost "$@"
