#!/usr/bin/env bash
# Drives a server with ghz, checks its secrets, and writes an HTML report. See --help.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/loadtest.sh

need_loadtest_packages
[[ " $* " == *" --help "* || " $* " == *" -h "* ]] || need_loadtest_programs
cd "$DEV_CALLER_DIR"
exec /usr/bin/python3 -P -m loadtest "$@"
