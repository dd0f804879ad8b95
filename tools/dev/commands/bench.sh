#!/usr/bin/env bash
# Runs `pqbatch bench` beside the peer libraries, which it fetches first. Takes its flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/libmceliece.sh
source tools/dev/liboqs.sh
source tools/dev/libcrux.sh

need_build_packages
bazel build //loadtest/kernels:pqbatch_bench >&2

peers=()
if [[ " $* " != *" --help "* && " $* " != *" -h "* ]]; then
  if [[ " $* " != *" --libmceliece"[\ =]* ]]; then
    need_libmceliece
    peers+=(--libmceliece "$LIBMCELIECE_DIR")
  fi
  if [[ " $* " != *" --libntruprime"[\ =]* ]]; then
    need_libntruprime
    peers+=(--libntruprime "$LIBNTRUPRIME_DIR")
  fi
  if [[ " $* " != *" --liboqs"[\ =]* ]]; then
    need_liboqs
    peers+=(--liboqs "$LIBOQS")
  fi
  if [[ " $* " != *" --libcrux"[\ =]* ]]; then
    need_libcrux
    peers+=(--libcrux "$LIBCRUX")
  fi
fi

bench=$PWD/bazel-bin/loadtest/kernels/pqbatch_bench
cd "$DEV_CALLER_DIR"
exec "$bench" "${peers[@]}" "$@"
