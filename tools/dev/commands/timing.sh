#!/usr/bin/env bash
# [--isa NAME] [--rounds N] [SCHEME...]: times good against bad ciphertexts, and key against key.
set -euo pipefail
source tools/dev/packages.sh

need_build_packages
bazel build //tests/timing >&2
exec bazel-bin/tests/timing/timing "$@"
