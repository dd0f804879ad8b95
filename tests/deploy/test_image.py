"""The image that `./dev image --builder buildah` built, run as its own configuration says."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from stacks import DEMO, USER, Daemon, output

from loadtest import workloads
from loadtest.senders import Pace
from loadtest.steps import Load, run_step
from loadtest.target import Target


@pytest.fixture
def config():
    command = ["buildah", "inspect", "--type=image", "localhost/pqbatch"]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("run ./dev image --builder buildah first")
    return json.loads(output(*command))["Docker"]["config"]


@pytest.fixture
def root(config):
    """The image's files, read-only, with the demo's keys at /keys."""
    path = Path("/run/image")
    path.mkdir()
    container = output("buildah", "from", "--pull=false", "localhost/pqbatch")
    try:
        output("mount", "--bind", "--read-only", output("buildah", "mount", container), path)
        output("mount", "--bind", "--read-only", DEMO / "keys", path / "keys")
        output("mount", "--bind", "/proc", path / "proc")
        yield path
    finally:
        subprocess.run(["umount", "--recursive", path], check=False)
        output("buildah", "rm", container)


def test_it_serves_ghz_as_its_own_user_on_a_read_only_root(config, root):
    inside = ["chroot", f"--userspec={config['User']}", root]
    probe = [*inside, *config["Healthcheck"]["Test"][1:]]
    assert subprocess.run(probe, capture_output=True).returncode == 1
    command = [*inside, *config["Entrypoint"], *config["Cmd"]]
    with Daemon(command, ("127.0.0.1", 50051)) as server:
        assert subprocess.run(probe).returncode == 0
        assert os.stat(f"/proc/{server.process.pid}").st_uid == USER
        assert os.statvfs(f"/proc/{server.process.pid}/root").f_flag & os.ST_RDONLY
        metrics = ["http://127.0.0.1:9464/metrics"]
        target = Target("127.0.0.1:50051", metrics, ["demo/1"], start_seconds=0)
        for workload in (
            workloads.unary(target, ["demo/1"]),
            workloads.batch(target, "demo/1", 256),
        ):
            assert run_step(target, [Load("image", workload, Pace(8, total=64))], 1).faults == []
        target.client.close()
    assert server.process.returncode == 0
