#!/usr/bin/env bash
# Has Bouncy Castle encapsulate to the server's HQC keys and hybrids. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/bouncy_castle.sh

build_pqbatch
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
need_bouncy_castle

PQBATCH=$PWD/bazel-bin/pqbatch /usr/bin/python3 -m pytest -q tests/interop/hqc "$@"
