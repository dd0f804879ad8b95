#!/usr/bin/env bash
# Measures the server's CPU time per item, its latency and its memory, beside its peers.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/libmceliece.sh
source tools/dev/liboqs.sh

need_build_packages
bazel build //:pqbatch //loadtest/cost >&2
need_libmceliece
need_liboqs
exec bazel-bin/loadtest/cost/cost measure --pqbatch bazel-bin/pqbatch \
  --libmceliece "$LIBMCELIECE_DIR" --liboqs "$LIBOQS" "$@"
