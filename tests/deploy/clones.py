"""A copy of the tree as a clone under umask 027 has it, in which to run ./dev."""

import os
import subprocess

from harness import PQBATCH, ROOT
from stacks import output

PARTS = [".bazelrc", ".dockerignore", "WORKSPACE", "deploy", "dev", "tools"]


class Clone:
    def __init__(self, home):
        home.chmod(0o755)
        self.home, self.root = home, home / "clone"
        self.compose_file = self.root / "deploy/compose/compose.yaml"
        self.environment = {"PATH": f"{home}/bin:{os.environ['PATH']}", "PQBATCH": PQBATCH}
        self.root.mkdir()
        (home / "bin").mkdir()
        output("cp", "--recursive", *PARTS, self.root, cwd=ROOT, umask=0o027)
        output("rm", "-rf", "deploy/demo/out", "deploy/compose/.env", cwd=self.root)

    def stand_in(self, program, script):
        """Puts a shell script first on the PATH."""
        path = self.home / "bin" / program
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def dev(self, *arguments, status=0, user=0):
        """Returns all that it printed."""
        result = subprocess.run(
            [self.root / "dev", *arguments],
            env=self.environment,
            user=user,
            umask=0o027,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert result.returncode == status, result.stdout
        return result.stdout

    def use_own_image_store(self):
        """Keeps buildah away from the machine's images."""
        config = self.home / "storage.conf"
        config.write_text(
            f'[storage]\ndriver = "vfs"\ngraphroot = "{self.home}/images"\n'
            f'runroot = "{self.home}/running"\n'
        )
        self.environment["CONTAINERS_STORAGE_CONF"] = str(config)

    def buildah(self, *arguments):
        return output("buildah", *arguments, env=self.environment, cwd=self.root)
