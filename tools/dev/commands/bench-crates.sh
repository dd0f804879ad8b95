#!/usr/bin/env bash
# [--rounds N] SCHEME...: times schemes on one core beside the Rust crates that are their peers.
set -euo pipefail
source tools/dev/packages.sh

rounds=10
if [[ ${1:-} == --rounds ]]; then
  rounds=${2:-}
  [[ $rounds =~ ^[1-9][0-9]{0,3}$ ]] || die "--rounds takes a number from 1 to 9999"
  shift 2
fi
(($# > 0)) || die "usage: ./dev bench-crates [--rounds N] SCHEME..., such as hqc1v5.1"
[[ $(uname -m) == x86_64 ]] || die "the crates are timed on x86-64 only"
command -v cargo >/dev/null || die "the crates need Rust; put cargo on the PATH"

work=$CACHE/bench-crates
need_build_packages
bazel build --show_result=0 //loadtest/kernels:pqbatch_bench >&2
mkdir -p "$work"
cp -rpT loadtest/crates "$work" # Cargo writes beside its sources.
CFLAGS=-march=native RUSTFLAGS="-C target-cpu=native" \
  cargo build --quiet --release --manifest-path "$work/Cargo.toml"

# The two sides take turns on the last core that this process may use.
core=$(taskset -cp $$ | grep -oE '[0-9]+$')
lines=$(
  for ((round = 0; round < rounds; round++)); do
    for scheme in "$@"; do
      taskset -c "$core" "$work/target/release/crate-peers" "$scheme" || exit
      taskset -c "$core" bazel-bin/loadtest/kernels/pqbatch_bench --scheme "$scheme" \
        --operation decapsulate,keygen --time 100ms --format csv || exit
    done
  done
)

echo "Time-stamp cycles for each item, on one core: the best call in $rounds rounds."
awk -F, '
  function keep(key, cycles) { if (!(key in best) || cycles < best[key]) best[key] = cycles }
  NF == 4 { peer[$1, $2] = $3; keep($1 SUBSEP $2, $4) }
  $5 == "total" && ($1, $2) in peer {
    key = $1 SUBSEP $2 SUBSEP $3 SUBSEP $4
    if (!(key in best)) rows[++count] = key
    keep(key, $6)
  }
  END {
    format = "%-15s %-12s %-12s %5s %9s  %-16s %10s %12s\n"
    printf "\n" format, "scheme", "operation", "isa", "batch", "pqbatch", "peer", "its cycles", "times faster"
    for (i = 1; i <= count; i++) {
      split(rows[i], row, SUBSEP)
      theirs = best[row[1], row[2]]
      printf format, row[1], row[2], row[3], row[4], best[rows[i]], peer[row[1], row[2]], theirs,
        sprintf("%.2f", theirs / best[rows[i]])
    }
  }' <<<"$lines"
