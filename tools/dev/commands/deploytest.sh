#!/usr/bin/env bash
# Tests deploy/ with real proxies, Prometheus and Kubernetes, as root. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/debian13.sh
source tools/dev/loadtest.sh
source tools/dev/python.sh

# The oldest Kubernetes that the manifests allow.
cluster=$CACHE/kubernetes-1.30
PATH=$cluster/bin:$PATH
for program in etcd kube-apiserver kube-controller-manager kubectl; do
  command -v "$program" >/dev/null && continue
  command -v micromamba >/dev/null ||
    die "put $program and docker-compose 2 or later on the PATH, or micromamba to install them"
  micromamba create --yes --quiet --prefix "$cluster" --channel conda-forge \
    docker-compose etcd kubernetes-client=1.30 kubernetes-server=1.30 >&2
done
need_packages buildah docker-compose iproute2 mount openssl podman python3-cryptography \
  python3-pytest python3-yaml
need_loadtest_packages
need_pip_grpc
need_loadtest_programs
build_go_programs
root=$CACHE/deploytest-root
need_debian13_root "$root" dnsmasq-base haproxy openssl prometheus promtool

as_root env PATH="$PATH:/usr/sbin" PYTHONPATH="$PYTHONPATH" GRPC_PYTHON="$GRPC_PYTHON" \
  unshare --net --mount --pid --kill-child --mount-proc \
  tests/deploy/isolate.sh "$root" "$PQBATCH" \
  /usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/deploy "$@"
