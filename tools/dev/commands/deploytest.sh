#!/usr/bin/env bash
# Tests deploy/ with real proxies, Prometheus and kube-apiserver, as root. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/debian13.sh
source tools/dev/loadtest.sh

PATH=$PATH:$CACHE/cluster/bin
for program in docker-compose etcd kube-apiserver kubectl; do
  command -v "$program" >/dev/null && continue
  command -v micromamba >/dev/null ||
    die "put $program on the PATH, or micromamba to install it from conda-forge"
  micromamba create --yes --quiet --prefix "$CACHE/cluster" --channel conda-forge \
    docker-compose etcd kubernetes-client kubernetes-server >&2
done
need_packages iproute2 mount openssl python3-cryptography python3-pytest python3-yaml
need_loadtest_packages
need_loadtest_programs
build_go_example
root=$CACHE/deploytest-root
need_debian13_root "$root" dnsmasq-base haproxy openssl prometheus promtool

as_root env PATH="$PATH:/usr/sbin" PYTHONPATH="$PYTHONPATH" \
  unshare --net --mount --pid --kill-child --mount-proc \
  tests/deploy/isolate.sh "$root" "$PQBATCH" \
  /usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/deploy "$@"
