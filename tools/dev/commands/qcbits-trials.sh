#!/usr/bin/env bash
# Counts the passes that qcbits32749's decoder needs in 100,000 trials.
set -euo pipefail
source tools/dev/packages.sh

need_build_packages
bazel build //loadtest/kernels:qcbits_trials >&2
bazel-bin/loadtest/kernels/qcbits_trials "$@"
