#!/usr/bin/env bash
# Checks the server's ephemeral BIKE keys against liboqs and Bouncy Castle. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/bouncy_castle.sh
source tools/dev/liboqs.sh

build_pqbatch
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
need_liboqs
need_bouncy_castle

LIBOQS=$LIBOQS PQBATCH=$PWD/bazel-bin/pqbatch /usr/bin/python3 -m pytest -q tests/interop/bike "$@"
