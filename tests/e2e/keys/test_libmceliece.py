"""Keys and ciphertexts pass both ways between pqbatch and libmceliece's commands."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import keygen, run
from key_tools import export, import_file

# Every set and every variant, without the slowest key generation.
SCHEMES = [
    "mceliece348864",
    "mceliece348864pc",
    "mceliece460896f",
    "mceliece6688128pcf",
    "mceliece6960119f",
    "mceliece8192128f",
]


@pytest.fixture
def peer(tmp_path):
    """Runs a shell line in tmp_path, with libmceliece's commands on the PATH."""
    assert "LIBMCELIECE_DIR" in os.environ, "run this through ./dev test, which gets libmceliece"
    root = Path(os.environ["LIBMCELIECE_DIR"]).resolve()
    environment = {
        "PATH": str(root / "usr/bin"),
        "LD_LIBRARY_PATH": str(next(root.glob("usr/lib/*/libmceliece.so.1")).parent),
    }
    return lambda line: subprocess.run(
        line, shell=True, cwd=tmp_path, env=environment, check=True, timeout=120
    )


def check_served(peer, server, scheme, key_id, directory):
    peer(f"{scheme.removesuffix('f')}-enc >ct 7>ss 4<pk")
    reply = server.client.Decapsulate(key_id=key_id, ciphertext=(directory / "ct").read_bytes())
    assert reply.shared_secret == (directory / "ss").read_bytes()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_its_keys_import_and_serve(scheme, peer, serve, key_dir, tmp_path):
    peer(f"{scheme}-keypair 5>pk 9>sk")
    assert import_file(key_dir, scheme, tmp_path / "sk").stdout == b"k/1\n"
    assert export(key_dir, "k/1", "--private") == (tmp_path / "sk").read_bytes()
    server = serve(key_dir)
    assert server.client.GetPublicKey(key_id="k").public_key == (tmp_path / "pk").read_bytes()
    check_served(peer, server, scheme, "k/1", tmp_path)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_our_keys_and_ciphertexts_work_with_it(scheme, peer, serve, key_dir, tmp_path):
    key_id = keygen(key_dir, "k", scheme)
    (tmp_path / "pk").write_bytes(export(key_dir, key_id))
    check_served(peer, serve(key_dir), scheme, key_id, tmp_path)

    (tmp_path / "sk").write_bytes(export(key_dir, key_id, "--private"))
    flags = ["--public_key", tmp_path / "pk", "--ciphertext_out", tmp_path / "ours"]
    secret = run("encapsulate", "--scheme", scheme, *flags, "--secret_out", "-").stdout
    peer(f"{scheme.removesuffix('f')}-dec 7>theirs <ours 8<sk")
    assert (tmp_path / "theirs").read_bytes() == secret
