"""Runs the programs in clients/go/bin, with no other age or plugin in reach."""

import json
import subprocess

from harness import ROOT

BIN = ROOT / "clients/go/bin"
HYBRID = "mceliece6688128f+mlkem768"
AGE_VECTORS = json.loads((ROOT / "tests/vectors/age.json").read_text())


def program(name, *args, stdin=b"", status=0, cwd=None, **environment):
    """Returns the output, or the errors if it must fail."""
    result = subprocess.run(
        [BIN / name, *args],
        input=stdin,
        capture_output=True,
        timeout=300,
        cwd=cwd,
        env={"PATH": str(BIN), **environment},
    )
    assert result.returncode == status, result.stderr.decode(errors="replace")
    return result.stdout if status == 0 else result.stderr.decode()


def age(*args, **options):
    return program("age", *args, **options)


def plugin(address, key_id, *flags, **options):
    return program("age-plugin-pqbatch", "--server", address, "--key_id", key_id, *flags, **options)


def identity(directory, address, key_id, *flags):
    """The path of a new identity file."""
    path = directory / f"{key_id.replace('/', '.')}.identity"
    path.write_bytes(plugin(address, key_id, *flags, cwd=directory))
    return path


def recipient(address, key_id):
    return plugin(address, key_id, "--recipient").decode().strip()
