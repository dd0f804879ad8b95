"""The binary on an emulated CPU without AVX, where a leaked vector instruction would kill it."""

import resource
import signal
import subprocess

import pytest
from harness import PQBATCH, Server, run

# This model has nothing past SSE3.
QEMU = ["qemu-x86_64", "-cpu", "qemu64"]


def first_of_each_family(used_once):
    """`schemes` prints each family as a table and a standing."""
    families = run("schemes", "--all").stdout.decode().split("\n\n")[:-1]
    return [
        family.splitlines()[1].split()[0]
        for family in families
        if ("use each key once" in " ".join(family.split())) == used_once
    ]


# The larger field has kernels of its own.
SCHEMES = [*first_of_each_family(used_once=False), "mceliece460896pcf"]


def emulate(*args):
    return subprocess.run([*QEMU, *args], capture_output=True, text=True, timeout=300, check=False)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    keys = tmp_path_factory.mktemp("keys")
    for index, scheme in enumerate(SCHEMES):
        made = emulate(PQBATCH, "keygen", "--key_dir", keys, f"--name=k{index}", "--scheme", scheme)
        assert made.returncode == 0, made.stderr
    with Server(keys, "--workers", 1, "--ephemeral_pool_size", 2, prefix=QEMU) as running:
        yield running


def test_a_planted_avx_instruction_is_caught(tmp_path):
    source = 'int main() { __asm__("vpxor %ymm0, %ymm0, %ymm0"); }'
    subprocess.run(["gcc", "-xc", "-o", tmp_path / "avx", "-"], input=source.encode(), check=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    assert emulate(tmp_path / "avx").returncode == -signal.SIGILL


def test_avx2_is_refused(tmp_path):
    result = emulate(PQBATCH, "serve", "--key_dir", tmp_path, "--isa", "avx2")
    assert result.returncode > 0
    assert "cannot run avx2" in result.stderr


@pytest.mark.parametrize("index", range(len(SCHEMES)), ids=SCHEMES)
def test_stored_keys(server, index):
    sent = server.client.Encapsulate(key_id=f"k{index}")
    for count in (1, 256):
        batch = [sent.ciphertext] * count
        results = server.client.BatchDecapsulate(key_id=sent.key_id, ciphertexts=batch).results
        assert [result.shared_secret for result in results] == [sent.shared_secret] * count
    message = server.client.Encrypt(key_id=sent.key_id, plaintext=b"text").message
    assert server.client.Decrypt(key_id=sent.key_id, message=message).plaintext == b"text"


@pytest.mark.parametrize("scheme", first_of_each_family(used_once=True))
def test_ephemeral_keys(server, tmp_path, scheme):
    (key,) = server.client.GenerateEphemeralKeys(scheme=scheme, count=1).keys
    public, ciphertext, secret = (tmp_path / name for name in ("public", "ciphertext", "secret"))
    public.write_bytes(key.public_key)
    files = ["--public_key", public, "--ciphertext_out", ciphertext, "--secret_out", secret]
    assert emulate(PQBATCH, "encapsulate", "--scheme", scheme, *files).returncode == 0
    reply = server.client.Decapsulate(key_id=key.key_id, ciphertext=ciphertext.read_bytes())
    assert reply.shared_secret == secret.read_bytes()
