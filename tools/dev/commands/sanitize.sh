#!/usr/bin/env bash
# [asan | tsan [TEST...]]: runs the tests under ASan and UBSan, and those of the concurrent code under TSan.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/checks.sh

cc_tests() { bazel query "kind(cc_test, $1)" 2>/dev/null; }

asan() {
  local tests
  need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
  mapfile -t tests < <(cc_tests //...)
  bazel test --config=asan --keep_going //:pqbatch "${tests[@]}"
  PQBATCH=$CACHE/asan/bin/pqbatch /usr/bin/python3 -m pytest -q tests/e2e/server -k storms
}

# TSan cannot see the synchronisation inside the system's gRPC, and would report false races.
tsan() {
  local tests=("$@")
  (($# > 0)) || mapfile -t tests < <(cc_tests '//server/... + //util/... except rdeps(//server/..., @system//:grpc)')
  bazel test --config=tsan --keep_going "${tests[@]}"
}

[[ ${1:-asan} =~ ^(asan|tsan)$ ]] || die "usage: ./dev sanitize [asan | tsan [TEST...]]"
need_check_packages
[[ ${1:-} == asan ]] || tsan "${@:2}"
[[ ${1:-} == tsan ]] || asan
