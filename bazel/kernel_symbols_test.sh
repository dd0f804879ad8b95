#!/usr/bin/env bash
# The linker keeps one copy of each inline function. If a kernel archive (NAME_TARGET.a) defines
# one outside its target's namespace, that copy may serve a CPU without the target's instructions.
set -euo pipefail

status=0
for archive in "$@"; do
  [[ $archive =~ _(avx[0-9a-z_]+)(\.pic)?\.a$ ]]
  target=${BASH_REMATCH[1]}
  symbols=$(nm --demangle --defined-only "$archive")
  grep -q "::$target::" <<<"$symbols"
  if grep -E ' [TW] ' <<<"$symbols" | grep -vE "::$target::|__clang_call_terminate"; then
    echo "$archive defines the functions above outside namespace $target" >&2
    status=1
  fi
done
exit "$status"
