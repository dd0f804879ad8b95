"""The example, and the README's program built outside the checkout by the README's commands."""

import re
import subprocess

from go_programs import program
from harness import ROOT


def test_the_example_recovers_its_secrets(server):
    before = server.metric("pqbatch_operations_total", operation="decapsulate")
    assert program("example", "-server", server.address) == b"recovered 32 secrets under demo/1\n"
    assert server.metric("pqbatch_operations_total", operation="decapsulate") == before + 32
    assert "absent" in program("example", "-server", server.address, "-key", "absent", status=1)


def test_a_program_outside_the_checkout_builds_and_decrypts(server, tmp_path):
    readme = (ROOT / "clients/go/README.md").read_text()
    commands, source = (re.search(f"```{kind}\n(.*?)```", readme, re.S)[1] for kind in ("sh", "go"))
    (tmp_path / "main.go").write_text(source.replace("127.0.0.1:50051", server.address))
    (tmp_path / "pqbatch").symlink_to(ROOT)
    script = "go mod init app\n" + commands.replace("/path/to/", "./") + "go run ."
    result = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, timeout=600
    )
    assert result.stdout == "hello\n", result.stderr
