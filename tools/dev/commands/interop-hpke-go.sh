#!/usr/bin/env bash
# Checks the server's HPKE against Go's, and answers Oblivious HTTP. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh

need_go # It fetches the later Go that tests/interop/hpke asks for.
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
build_pqbatch

check_go_module tests/interop/hpke
/usr/bin/python3 -m pytest -q tests/interop/hpke/test_go.py "$@"
