#!/usr/bin/env bash
# [--all | SCHEME...]: checks constant time and wiping with gcc and clang, then fuzzes for seconds.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/checks.sh

CHECKERS=(//tests/constant_time:{memcheck,residue,trace})

need_check_packages
mkdir -p "$CACHE"

# Each compiler's checks run while the next build does.
bazel build "${CHECKERS[@]}" >&2
check_constant_time gcc bazel-bin "$@" &
pids=($!)
status=0
if bazel build --config=clang-check "${CHECKERS[@]}" >&2; then
  check_constant_time clang "$CACHE/clang/bin" "$@" &
  pids+=($!)
else
  status=1
fi
(($# > 0)) || run_fuzzers 10 || status=1
wait_for "${pids[@]}" || status=1
((status == 0)) || die "a check failed"
say "every check is clean"
