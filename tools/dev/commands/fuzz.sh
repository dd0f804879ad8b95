#!/usr/bin/env bash
# [SECONDS [decoding|parsers]]: runs each fuzzer under ASan and UBSan, by default for 600 s of CPU.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/checks.sh

[[ ${1:-600} =~ ^[1-9][0-9]*$ ]] || die "usage: ./dev fuzz [SECONDS [decoding|parsers]]"
need_check_packages
run_fuzzers "${1:-600}" "${@:2}"
