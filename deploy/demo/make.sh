#!/usr/bin/env bash
# make.sh PQBATCH DIR makes the directory DIR, with a folder for each part of a deployment:
#   keys, policy   for the replicas
#   edge, sidecar  for those proxies
#   client         for the identity demo-client, and run for its proxy's socket
#   authorities    the three authorities' keys, which no part needs
set -euo pipefail
pqbatch=$(realpath "$1")
target=$(realpath -m "$2")
policy=$(realpath "${BASH_SOURCE[0]%/*}/policy.json")

umask 077
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir authorities client edge keys policy run sidecar

# certificate NAME KEY_FILE OPTION...: prints a certificate for a new key.
certificate() {
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$2"
  openssl req -x509 -config /dev/null -days 90 -subj "/CN=$1" -key "$2" "${@:3}"
}

# issue FILE AUTHORITY NAME USAGE HOST...: writes a certificate, then its key.
issue() {
  local hosts=("$3" "${@:5}") names
  names=$(printf ',DNS:%s' "${hosts[@]}")
  certificate "$3" leaf.key -CA "authorities/$2.pem" -CAkey "authorities/$2.key" \
    -addext basicConstraints=critical,CA:FALSE -addext "extendedKeyUsage=$4" \
    -addext "subjectAltName=${names#,}" >"$1"
  cat leaf.key >>"$1"
  rm leaf.key
}

for authority in client-ca server-ca internal-ca; do
  certificate "pqbatch demo $authority" "authorities/$authority.key" \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign \
    >"authorities/$authority.pem"
done
issue client/client.pem client-ca demo-client clientAuth
issue edge/edge.pem server-ca pqbatch serverAuth localhost proxy
issue edge/internal.pem internal-ca pqbatch-edge clientAuth
issue sidecar/sidecar.pem internal-ca pqbatch-sidecar serverAuth
cp authorities/server-ca.pem client
cp authorities/{client,internal}-ca.pem edge
cp authorities/internal-ca.pem sidecar

cp "$policy" policy
"$pqbatch" keygen --key_dir keys --name demo --scheme mceliece6688128f >/dev/null
mv -T "$work" "$target"
