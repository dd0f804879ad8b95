#!/usr/bin/env bash
# [--isa NAME] [--rounds N]: times opening HPKE messages on one core, beside CIRCL and the crate hpke.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/go.sh

isa=auto
rounds=10
while (($# > 0)); do
  case $1 in
    --isa) isa=${2:?--isa needs a name, such as avx2} ;;
    --rounds) rounds=${2:?--rounds needs a number} ;;
    *) die "usage: ./dev bench-hpke [--isa NAME] [--rounds N]" ;;
  esac
  shift 2
done
[[ $rounds =~ ^[1-9][0-9]{0,3}$ ]] || die "--rounds takes a number from 1 to 9999"
command -v cargo >/dev/null || die "the crate hpke needs Rust 1.87 or later; put cargo on the PATH"

work=$CACHE/bench-hpke
ours=bazel-bin/loadtest/hpke/open
mkdir -p "$work"
need_build_packages
need_go
bazel build --show_result=0 //loadtest/hpke:open >&2
go build -C loadtest/hpke/circl -buildvcs=false -o "$work/circl" .

# On some CPUs, both peers lose most of their speed where they mix SHA instructions with AVX. So each
# also runs in a way that avoids that, and its best time counts.
cpus=(native)
if grep -qw avx2 /proc/cpuinfo; then cpus+=(x86-64-v3); fi
cp -rpT loadtest/hpke/crate "$work/crate" # Cargo writes beside its sources.
for cpu in "${cpus[@]}"; do
  RUSTFLAGS="-C target-cpu=$cpu" cargo build --quiet --release \
    --manifest-path "$work/crate/Cargo.toml" --target-dir "$work/$cpu"
done
for scheme in xwing mlkem768; do "$ours" seal "$scheme" >"$work/$scheme.txt"; done

# Every side opens the same messages, on the last core that this process may use.
core=$(taskset -cp $$ | grep -oE '[0-9]+$')

# measure SCHEME SIDE COMMAND...
measure() {
  local microseconds
  microseconds=$(taskset -c "$core" "${@:3}" <"$work/$1.txt")
  echo "$1 $2 $microseconds"
}

for ((round = 0; round < rounds; round++)); do
  measure xwing peer "$work/circl"
  # Go's runtime obeys the setting, and one of CIRCL's modules warns that it does not know it.
  measure xwing peer env GODEBUG=cpu.sha=off "$work/circl" 2> >(grep -v 'unknown cpu feature' >&2)
  for cpu in "${cpus[@]}"; do measure mlkem768 peer "$work/$cpu/release/hpke-peer"; done
  for scheme in xwing mlkem768; do
    for batch in 256 1; do measure "$scheme" "$batch" "$ours" time "$scheme" "$isa" "$batch"; done
  done
done >"$work/rounds.txt"

echo "Microseconds to open a 64-byte message with HKDF-SHA256 and AES-128-GCM."
echo "One core, --isa $isa, the best of $rounds rounds."
awk '
  function row(scheme, batch, peer) {
    printf "%-9s %5d %8.2f  %-11s %8.2f %12.2f\n", scheme, batch, best[scheme, batch], peer,
      best[scheme, "peer"], best[scheme, "peer"] / best[scheme, batch]
  }
  !(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3 }
  END {
    printf "\n%-9s %5s %8s  %-11s %8s %12s\n", "scheme", "batch", "pqbatch", "peer", "its time", "times faster"
    row("xwing", 256, "CIRCL")
    row("xwing", 1, "CIRCL")
    row("mlkem768", 256, "crate hpke")
    row("mlkem768", 1, "crate hpke")
  }' "$work/rounds.txt"
