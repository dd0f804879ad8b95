# shellcheck shell=bash
# libmceliece and libntruprime, the peers for Classic McEliece and sntrup761.
# Source it after tools/dev/packages.sh.

# Sets and exports LIBMCELIECE_DIR, unless it is set: Debian 13's packages, unpacked there and not
# installed, so that they serve on Debian 12 too. The commands are in usr/bin, and need
# LD_LIBRARY_PATH to hold LIBMCELIECE_LIB_DIR, where libmceliece.so.1 is.
need_libmceliece() {
  export LIBMCELIECE_DIR=${LIBMCELIECE_DIR:-$CACHE/libmceliece}
  [[ -d $LIBMCELIECE_DIR/usr/bin ]] ||
    unpack_from_debian13 "$LIBMCELIECE_DIR" mceliece libmceliece1 ||
    die "cannot get libmceliece from Debian 13; unpack it yourself and set LIBMCELIECE_DIR"
  local libraries=("$LIBMCELIECE_DIR"/usr/lib/*/libmceliece.so.1)
  [[ -e ${libraries[0]} ]] || die "$LIBMCELIECE_DIR holds no usr/lib/*/libmceliece.so.1"
  export LIBMCELIECE_LIB_DIR=${libraries[0]%/*}
}

# Likewise LIBNTRUPRIME_DIR.
need_libntruprime() {
  export LIBNTRUPRIME_DIR=${LIBNTRUPRIME_DIR:-$CACHE/libntruprime}
  [[ -d $LIBNTRUPRIME_DIR/usr/lib ]] || unpack_from_debian13 "$LIBNTRUPRIME_DIR" libntruprime1 ||
    die "cannot get libntruprime from Debian 13; unpack it yourself and set LIBNTRUPRIME_DIR"
}

# The first archive in apt's sources that serves Debian itself.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk '!found && $1 ~ /^(bookworm|trixie|stable|oldstable)$/ { print $2; found = 1 }'
}

# unpack_from_debian13 DIRECTORY PACKAGE...: asks the system's own mirror.
unpack_from_debian13() (
  local target mirror work
  target=$(realpath -m "$1")
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || return 1
  say "unpacking ${*:2} into $target"
  mkdir -p "${target%/*}" && work=$(mktemp -d "$target.XXXXXX") && cd "$work" || return 1
  trap 'rm -rf "$work"' EXIT
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >trixie.list
  unpack_packages "${@:2}" librandombytes1 <<CONFIG || return 1
Dir::Etc::SourceList "$work/trixie.list";
Dir::Etc::SourceParts "-";
CONFIG
  mv -T tree "$target"
)
