#!/usr/bin/env bash
# Checks that the server opens what Python's cryptography, Tink and age send. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh

AGE_VERSION=v1.3.2 # Debian's has no post-quantum recipients.

need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest python3-venv
build_pqbatch

venv=$CACHE/senders-venv
[[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --requirement tests/interop/hpke/requirements.txt

age=$CACHE/age-$AGE_VERSION
if [[ ! -x $age/age ]]; then
  need_go
  say "building age $AGE_VERSION"
  GOBIN=$age go install "filippo.io/age/cmd/age@$AGE_VERSION"
fi

PATH=$age:$PATH SENDERS_PYTHON=$venv/bin/python \
  /usr/bin/python3 -m pytest -q tests/interop/hpke/test_others.py "$@"
