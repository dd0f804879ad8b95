#!/usr/bin/env bash
# Builds and runs pqbatch-study, for GLP and CFS signatures. Takes its arguments.
set -euo pipefail
source tools/dev/packages.sh

need_build_packages
bazel build --show_result=0 //study:pqbatch-study >&2
program=$PWD/bazel-bin/study/pqbatch-study
cd "$DEV_CALLER_DIR"
exec "$program" "$@"
