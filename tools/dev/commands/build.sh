#!/usr/bin/env bash
# Builds the optimised bazel-bin/pqbatch.
set -euo pipefail
source tools/dev/packages.sh

build_pqbatch
