#!/usr/bin/env bash
# Builds the images pqbatch and pqbatch-proxy, with docker or else buildah.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/debian13.sh

usage() {
  cat <<'USAGE'
usage: ./dev image [--builder docker|buildah] [--base IMAGE | --bootstrap] [-- BUILD_OPTION...]
  --builder    by default docker if its engine answers, and otherwise buildah
  --base       a Debian 13 image to build on
  --bootstrap  make the base from Debian's packages, and pull nothing
USAGE
}

builder='' base='' bootstrap=false
while (($# > 0)); do
  case $1 in
    --builder) builder=${2:?--builder needs docker or buildah} && shift ;;
    --base) base=${2:?--base needs an image} && shift ;;
    --bootstrap) bootstrap=true ;;
    --) shift && break ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done

if [[ -z $builder ]]; then
  if docker info >/dev/null 2>&1; then builder=docker; else builder=buildah; fi
fi
case $builder in
  docker) build=(env DOCKER_BUILDKIT=1 docker build) ;;
  buildah)
    need_packages buildah
    # Only Docker's format keeps a HEALTHCHECK. A chroot works where no container can be started.
    build=(as_root buildah build --format docker --layers --isolation chroot)
    ;;
  *) usage >&2 && exit 2 ;;
esac

import_base() {
  if [[ $builder == docker ]]; then
    docker image inspect "$base" >/dev/null 2>&1 || docker import "$DEBIAN13_TAR" "$base"
  elif ! as_root buildah inspect --type image "$base" >/dev/null 2>&1; then
    local container
    container=$(as_root buildah from scratch)
    as_root buildah add --quiet "$container" "$DEBIAN13_TAR" /
    as_root buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "$container"
    as_root buildah commit --quiet --rm --format docker "$container" "$base"
  fi
}

if $bootstrap; then
  [[ -z $base ]] || die "give --base or --bootstrap, not both"
  base=localhost/pqbatch-debian13
  need_debian13_tar
  import_base >&2
fi
build+=(--file deploy/Dockerfile ${base:+--build-arg "BASE=$base"} "$@")
"${build[@]}" --target proxy --tag pqbatch-proxy . >&2
"${build[@]}" --target server --tag pqbatch . >&2
say "$builder built the images pqbatch and pqbatch-proxy"
[[ $builder == docker ]] ||
  say "Docker does not see buildah's images. If it has none of its own, ./dev up copies them"
