#!/bin/sh
set -e
[ "$1" = configure ] || exit 0

getent passwd pqbatch >/dev/null ||
  useradd --system --user-group --home-dir /var/lib/pqbatch --shell /usr/sbin/nologin pqbatch
for directory in /var/lib/pqbatch /var/lib/pqbatch/keys; do
  [ -e "$directory" ] || install -d -o pqbatch -g pqbatch -m 0700 "$directory"
done

# It enables a unit only the first time, so an upgrade respects `systemctl disable`.
deb-systemd-helper enable pqbatch.service || true
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  deb-systemd-invoke restart pqbatch.service || true
fi
