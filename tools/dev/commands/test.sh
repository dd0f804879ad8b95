#!/usr/bin/env bash
# Runs the unit tests, and the end-to-end tests against the real binary.
set -euo pipefail
source tools/dev/packages.sh

need_build_packages
bazel test //...
