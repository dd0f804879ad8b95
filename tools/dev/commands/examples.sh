#!/usr/bin/env bash
# Runs the example programs of the Python and Go clients against the real binary.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh

need_packages libprotobuf-dev protobuf-compiler-grpc python3-grpcio python3-protobuf python3-pytest
[[ -n ${PQBATCH:-} ]] || build_pqbatch
build_go_programs
/usr/bin/python3 -m pytest -q tests/clients/test_examples.py "$@"
