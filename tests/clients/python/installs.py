"""pip installs the package outside the checkout. `./dev client-python install` runs these."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT

PROGRAM = """
import importlib.resources, sys, pqbatch, pqbatch.v1.kem_pb2_grpc
assert pqbatch.__file__.startswith(sys.prefix)
assert (importlib.resources.files(pqbatch) / "py.typed").is_file()
with pqbatch.Client(sys.argv[1]) as client:
    print(client.decrypt("demo", client.encrypt("demo", b"hello").message))
"""


def wheel(run, directory):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT / "clients/python")
    (built,) = directory.glob("*.whl")
    return built


def git_url(*_):
    """Of the last commit."""
    return f"git+{ROOT.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize(
    "source, venv_flags",
    [(wheel, []), (git_url, []), (wheel, ["--system-site-packages"])],
    ids=["wheel", "git", "wheel-on-debians-grpc"],
)
def test_installs_and_decrypts(server, tmp_path, source, venv_flags):
    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stderr
        return result.stdout

    python = tmp_path / "venv/bin/python"
    run("/usr/bin/python3", "-m", "venv", *venv_flags, "venv")
    run(python, "-m", "pip", "install", source(run, tmp_path))
    has_its_own_grpc = any(tmp_path.glob("venv/lib/*/site-packages/grpc"))
    assert has_its_own_grpc == (not venv_flags)
    assert run(python, "-I", "-c", PROGRAM, server.address) == "b'hello'\n"
    example = shutil.copy(ROOT / "clients/python/example.py", tmp_path)
    assert "recovered 32" in run(python, "-I", example, "--server", server.address)
