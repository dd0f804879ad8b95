#!/bin/sh
# Not even a purge removes the keys or their owner: data may still be encrypted to them.
set -e
if [ "$1" = purge ]; then deb-systemd-helper purge pqbatch.service || true; fi
if [ -d /run/systemd/system ]; then systemctl daemon-reload || true; fi
