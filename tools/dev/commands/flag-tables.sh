#!/usr/bin/env bash
# Rewrites the flag tables of docs/cli.md from the commands' --help.
set -euo pipefail
source tools/dev/packages.sh

need_build_packages
need_packages python3
bazel build //:pqbatch >&2
/usr/bin/python3 tools/flag_tables.py bazel-bin/pqbatch
