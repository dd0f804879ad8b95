#!/usr/bin/env bash
# Makes demo keys, certificates and a policy in deploy/demo/out, for Compose or Kubernetes.
set -euo pipefail
source tools/dev/packages.sh

(($# == 0)) || die "./dev demo takes no arguments"
out=deploy/demo/out
if [[ -e $out ]]; then
  say "keeping the keys and certificates in $out; remove it to get new ones"
else
  need_packages openssl
  [[ -n ${PQBATCH:-} ]] || build_pqbatch
  deploy/demo/make.sh "${PQBATCH:-bazel-bin/pqbatch}" "$out"
  # The containers run as the owner of these files, and should not be root.
  ((EUID != 0)) || chown -R 10001:10001 "$out"
fi
stat --printf 'DEMO_UID=%u\nDEMO_GID=%g\n' "$out" >deploy/compose/.env
say "next: ./dev image && docker compose -f deploy/compose/compose.yaml up -d"
