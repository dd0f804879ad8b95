#!/usr/bin/env bash
# Builds pqbatch, and copies it to PREFIX/bin and its API to PREFIX/include.
set -euo pipefail
source tools/dev/packages.sh

if (($# != 1)) || [[ -z $1 || $1 == -* ]]; then
  echo "usage: ./dev install PREFIX, such as ~/.local or /usr/local" >&2
  exit 2
fi
prefix=$(cd "$DEV_CALLER_DIR" && realpath -m "$1")

build_pqbatch

existing=$prefix/bin
while [[ ! -e $existing ]]; do existing=$(dirname "$existing"); done
copy=(install -D)
[[ -w $existing ]] || copy=(as_root "${copy[@]}")
"${copy[@]}" -m 0755 bazel-bin/pqbatch "$prefix/bin/pqbatch"
"${copy[@]}" -m 0644 proto/pqbatch/v1/kem.proto "$prefix/include/pqbatch/v1/kem.proto"
"${copy[@]}" -m 0644 LICENSE "$prefix/share/doc/pqbatch/LICENSE"
say "installed $prefix/bin/pqbatch"
