#!/usr/bin/env bash
# Checks the server's ephemeral BIKE keys against liboqs and Bouncy Castle. Takes pytest's flags.
set -euo pipefail
source tools/dev/packages.sh
source tools/dev/liboqs.sh

BOUNCY_CASTLE_VERSION=1.85

build_pqbatch
need_packages python3-cryptography python3-grpcio python3-protobuf python3-pytest
need_liboqs
command -v javac >/dev/null || need_packages default-jdk-headless

jar=$CACHE/bcprov-jdk18on-$BOUNCY_CASTLE_VERSION.jar
if [[ ! -f $jar ]]; then
  command -v mvn >/dev/null || need_packages maven
  say "fetching Bouncy Castle $BOUNCY_CASTLE_VERSION"
  mvn --batch-mode --quiet dependency:copy -DoutputDirectory="$CACHE" \
    -Dartifact="org.bouncycastle:bcprov-jdk18on:$BOUNCY_CASTLE_VERSION" >&2 ||
    die "Maven could not fetch Bouncy Castle; put its jar at $jar"
fi

LIBOQS=$LIBOQS BOUNCY_CASTLE_JAR=$jar PQBATCH=$PWD/bazel-bin/pqbatch \
  /usr/bin/python3 -m pytest -q tests/interop/bike "$@"
