"""These tests run only inside the namespaces that `./dev deploytest` makes."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

if "DEBIAN13_ROOT" not in os.environ:
    pytest.exit("run these tests with ./dev deploytest", returncode=2)
pytest.register_assert_rewrite("clones", "harness", "stacks")

from clones import Clone  # noqa: E402
from harness import PQBATCH, ROOT  # noqa: E402
from stacks import DEMO, USER, ComposeStack, KubernetesStack  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def demo():
    subprocess.run([ROOT / "deploy/demo/make.sh", PQBATCH, DEMO], check=True)
    os.mkdir("/run/pqbatch")
    subprocess.run(["chown", "-R", f"{USER}:{USER}", DEMO, "/run/pqbatch"], check=True)


@pytest.fixture(params=[ComposeStack, KubernetesStack], ids=["compose", "kubernetes"])
def stack(request):
    with contextlib.ExitStack() as resources:
        yield request.param(resources)


@pytest.fixture
def clone():
    with tempfile.TemporaryDirectory(dir="/run") as home:
        yield Clone(Path(home))
