"""Bouncy Castle as a sender, for the commands that source tools/dev/bouncy_castle.sh."""

import os
import subprocess

from .command import ROOT


def encapsulate(scheme: str, public_keys: list[bytes]) -> tuple[list[bytes], list[bytes]]:
    """A ciphertext for each key, and their secrets."""
    program = ROOT / "tests/interop/Encapsulate.java"
    words = subprocess.check_output(
        ["java", "-cp", os.environ["BOUNCY_CASTLE_JAR"], str(program), scheme],
        input="\n".join(key.hex() for key in public_keys),
        text=True,
        timeout=300,
    ).split()
    assert len(words) == 2 * len(public_keys)
    values = [bytes.fromhex(word) for word in words]
    return values[0::2], values[1::2]
