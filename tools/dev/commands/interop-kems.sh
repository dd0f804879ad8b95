#!/usr/bin/env bash
# Has Bouncy Castle and libntruprime encapsulate to the server's HQC and NTRU keys. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/bouncy_castle.sh
source tools/dev/libmceliece.sh

build_pqbatch
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
need_bouncy_castle
need_libntruprime

PQBATCH=$PWD/bazel-bin/pqbatch /usr/bin/python3 -m pytest -q tests/interop/kems "$@"
