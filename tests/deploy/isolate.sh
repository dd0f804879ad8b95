#!/usr/bin/env bash
# isolate.sh ROOT PQBATCH COMMAND... runs the tests inside new namespaces. There no network
# leads out and every port is free, and /run is empty and is the same in the Debian 13 at ROOT.
set -euo pipefail
export DEBIAN13_ROOT=$1 PQBATCH=/run/bin/pqbatch
if ((BASHPID != 1)); then
  echo "run this through ./dev deploytest" >&2
  exit 2
fi

umask 022
ip link set lo up
mount -t tmpfs -o mode=0755 tmpfs /run
install -D "$2" "$PQBATCH"
cp -r --no-preserve=mode deploy/{compose,haproxy,kubernetes,monitoring} /run
# The second address is this machine's, as Node(0) sees it.
printf '%s\n' "127.0.0.1 localhost proxy" "192.0.2.1 pqbatch" >/run/hosts
echo "nameserver 127.0.0.1" >/run/resolv.conf
for file in hosts resolv.conf; do mount --bind "/run/$file" "$DEBIAN13_ROOT/etc/$file"; done
for tree in dev proc run; do mount --rbind "/$tree" "$DEBIAN13_ROOT/$tree"; done
"${@:3}"
