# shellcheck shell=bash
# Builds libcrux, the fastest peer for ML-KEM that we know, from its makers' Rust package.
# Sourced from the root of the tree, after packages.sh and liboqs.sh.

# Sets LIBCRUX to the library at its best for this CPU.
need_libcrux() {
  local work=$CACHE/libcrux
  export LIBCRUX=$work/target/release/libcrux.so
  need_cargo_info
  cp -rpT loadtest/kernels/libcrux "$work" # Cargo writes beside its sources.
  RUSTFLAGS="-C target-cpu=native" cargo build --quiet --release --manifest-path "$work/Cargo.toml" ||
    die "libcrux did not build; put a newer cargo on the PATH, or leave it out with --libcrux ''"
}
