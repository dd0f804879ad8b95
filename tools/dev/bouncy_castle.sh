# shellcheck shell=bash
# Fetches Bouncy Castle, the Java peer. Sourced from the root of the tree, after packages.sh.

BOUNCY_CASTLE_VERSION=1.87 # The first with HQC 5.1.

# Exports BOUNCY_CASTLE_JAR, which tests/harness/bouncy_castle.py reads.
need_bouncy_castle() {
  command -v javac >/dev/null || need_packages default-jdk-headless
  export BOUNCY_CASTLE_JAR=$CACHE/bcprov-jdk18on-$BOUNCY_CASTLE_VERSION.jar
  [[ -f $BOUNCY_CASTLE_JAR ]] && return
  command -v mvn >/dev/null || need_packages maven
  say "fetching Bouncy Castle $BOUNCY_CASTLE_VERSION"
  mvn --batch-mode --quiet dependency:copy -DoutputDirectory="$CACHE" \
    -Dartifact="org.bouncycastle:bcprov-jdk18on:$BOUNCY_CASTLE_VERSION" >&2 ||
    die "Maven could not fetch Bouncy Castle; put its jar at $BOUNCY_CASTLE_JAR"
}
