#!/usr/bin/env bash
# Checks ML-KEM, and the server's hybrid and ephemeral keys, against Go, libmceliece and liboqs.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh
source tools/dev/libmceliece.sh
source tools/dev/liboqs.sh

need_go # It fetches the later Go that tests/interop/mlkem asks for.
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
need_libmceliece
need_liboqs
build_pqbatch

say "computing the rounds with $(go -C tests/interop/mlkem env GOVERSION)"
go -C tests/interop/mlkem run ./rounds | cmp - core/math/mlkem/testdata/go.txt ||
  die "Go's answers are not the ones that the tests keep"
bazel test //core/math/mlkem:mlkem_test
LIBOQS=$LIBOQS /usr/bin/python3 -m pytest -q tests/interop/mlkem
