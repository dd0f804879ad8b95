#!/usr/bin/env bash
# On some CPUs one 512-bit instruction lowers the clock for a while, and compilers add them unasked.
# This reads the machine code, so it holds whichever CPU runs the test.
set -euo pipefail

code=$(objdump --disassemble --demangle "$@")
grep -q 'vpternlog.*%ymm' <<<"$code" || {
  echo "$* has no AVX-512 code to check" >&2
  exit 1
}
awk '/>:$/ { name = $0 } /%zmm/ { print name "\n" $0; found = 1 } END { exit found }' <<<"$code" || {
  echo "$* uses 512-bit registers in the places above" >&2
  exit 1
}
