#!/usr/bin/env bash
# Builds the Python and Go clients in examples/, and tests them against the real binary.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh

need_packages libprotobuf-dev protobuf-compiler-grpc python3-grpcio python3-protobuf python3-pytest
[[ -n ${PQBATCH:-} ]] || build_pqbatch
examples/python/generate.sh
build_go_programs
/usr/bin/python3 -m pytest -q tests/examples/test_examples.py "$@"
